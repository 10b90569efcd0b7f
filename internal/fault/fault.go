// Package fault gives errors a kind and a message that is fit to show to the
// person who caused them. Any other error is internal: it is logged, not shown.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// Kind says what sort of thing went wrong.
type Kind int

// The kinds of error.
const (
	Internal        Kind = iota // not the caller's doing
	Invalid                     // the request cannot be accepted as it is
	Unauthenticated             // nobody is signed in
	Forbidden                   // the actor may not do this
	NotFound                    // it does not exist, or the actor may not know of it
	Conflict                    // it clashes with the present state
	TooLarge                    // it is past a stated limit
	TooOften                    // it may be tried again later
	Unavailable                 // the portal cannot do it now, through no fault of the request
)

// Field is what is wrong with one field of a form or request.
type Field struct {
	Name    string `json:"field"`
	Message string `json:"message"`
}

// Error is an error whose message may be shown to the user.
type Error struct {
	Kind    Kind
	Message string
	Fields  Fields
}

func (e *Error) Error() string {
	if len(e.Fields) == 0 {
		return e.Message
	}
	parts := make([]string, len(e.Fields))
	for i, f := range e.Fields {
		parts[i] = f.Name + ": " + f.Message
	}
	return strings.Join(parts, "; ")
}

// New returns an error of the given kind. Write the message as a sentence
// that says what is wrong and what to do.
func New(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// InField returns an Invalid error about a single field.
func InField(name, format string, args ...any) error {
	var fields Fields
	fields.Add(name, format, args...)
	return fields.Err()
}

// Fields collects the errors of a form, in the order in which they were found.
type Fields []Field

// Add notes an error in the named field.
func (fs *Fields) Add(name, format string, args ...any) {
	*fs = append(*fs, Field{Name: name, Message: fmt.Sprintf(format, args...)})
}

// Get returns the first error of the named field, or "".
func (fs Fields) Get(name string) string {
	for _, f := range fs {
		if f.Name == name {
			return f.Message
		}
	}
	return ""
}

// Err returns an Invalid error that carries the fields, or nil if there are none.
func (fs Fields) Err() error {
	switch len(fs) {
	case 0:
		return nil
	case 1:
		return &Error{Kind: Invalid, Message: fs[0].Message, Fields: fs}
	default:
		return &Error{Kind: Invalid, Message: fmt.Sprintf("%d fields need attention.", len(fs)), Fields: fs}
	}
}

// KindOf returns the kind of err: Internal, unless it wraps an *Error.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return Internal
}

// Is reports whether err is an error of the given kind.
func Is(err error, kind Kind) bool {
	return err != nil && KindOf(err) == kind
}

// IsFailure reports whether err is the server's trouble, and so no verdict on what was asked.
func IsFailure(err error) bool {
	return Is(err, Internal) || Is(err, Unavailable)
}

// Message returns what the user may be told about err, and "" for nil.
func Message(err error) string {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Message
	}
	return "Something went wrong on the server. Try again; if it lasts, tell your administrator."
}

// FieldsOf returns the field errors that err carries.
func FieldsOf(err error) Fields {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Fields
	}
	return nil
}
