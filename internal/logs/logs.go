// Package logs makes the portal's structured log, in which every line that is
// written during a request carries that request's id.
package logs

import (
	"context"
	"io"
	"log/slog"

	"libretto/internal/fault"
)

// Format is how lines are written.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
)

// New returns a logger that writes the lines of a level and above.
func New(to io.Writer, format Format, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if format == JSON {
		return slog.New(withRequestID{slog.NewJSONHandler(to, options)})
	}
	return slog.New(withRequestID{slog.NewTextHandler(to, options)})
}

// Failure logs an error of work that goes on or is tried again, unless ctx has ended and so caused it.
// What is merely unavailable is a warning.
func Failure(ctx context.Context, message string, err error, attributes ...any) {
	if err == nil || ctx.Err() != nil {
		return
	}
	level := slog.LevelError
	if fault.Is(err, fault.Unavailable) {
		level = slog.LevelWarn
	}
	slog.Log(ctx, level, message, append(attributes, "error", err)...)
}

type requestKey struct{}

// WithRequestID returns the context of the request that has an id.
func WithRequestID(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, requestKey{}, id)
}

// RequestID returns the id of the request that ctx belongs to, or "".
func RequestID(ctx context.Context) string {
	id, _ := ctx.Value(requestKey{}).(string)
	return id
}

type withRequestID struct{ slog.Handler }

func (h withRequestID) Handle(ctx context.Context, record slog.Record) error {
	if id := RequestID(ctx); id != "" {
		record = record.Clone()
		record.AddAttrs(slog.String("request_id", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h withRequestID) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withRequestID{h.Handler.WithAttrs(attrs)}
}

func (h withRequestID) WithGroup(name string) slog.Handler {
	return withRequestID{h.Handler.WithGroup(name)}
}
