package tosca

import (
	"fmt"

	"gopkg.in/yaml.v3"
)

// Severity says whether a problem makes a template unusable.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"

	// bent marks a broken rule whose meaning is clear all the same. Check
	// turns it into an error or a warning, as Options.Strict says.
	bent Severity = "bent"
)

// A Code names a kind of problem. Codes are stable, for scripts to match on.
type Code string

// The codes. docs/conformance.md describes each.
const (
	CodeSyntax           Code = "yaml-syntax"
	CodeDuplicate        Code = "duplicate-name"
	CodeLimit            Code = "limit"
	CodeVersion          Code = "tosca-version"
	CodeShape            Code = "wrong-shape"
	CodeUnknownKey       Code = "unknown-key"
	CodeMissingKey       Code = "missing-key"
	CodeMisplaced        Code = "not-allowed"
	CodeMissingImport    Code = "missing-import"
	CodeImport           Code = "bad-import"
	CodeUnknownType      Code = "unknown-type"
	CodeUnknownName      Code = "unknown-name"
	CodeCycle            Code = "cycle"
	CodeRefinement       Code = "bad-refinement"
	CodeScalarType       Code = "bad-scalar-type"
	CodeValue            Code = "wrong-value"
	CodeConstraint       Code = "constraint"
	CodeMissingValue     Code = "missing-value"
	CodeFunction         Code = "bad-function"
	CodeTarget           Code = "wrong-target"
	CodeCount            Code = "wrong-count"
	CodeUnmetRequirement Code = "unmet-requirement"
	CodeMapping          Code = "bad-mapping"
	CodeArchive          Code = "bad-archive"
)

// A Problem says what is wrong, where, and what to do.
type Problem struct {
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	File     string   `json:"file"`
	Line     int      `json:"line"`   // from 1
	Column   int      `json:"column"` // from 1, in characters, not counting a byte-order mark
	Message  string   `json:"message"`
	// Suggestion is the "did you mean" of the message, on its own.
	Suggestion string `json:"suggestion,omitempty"`
	// Node is the node template that the problem is in, if any.
	Node string `json:"node,omitempty"`
	// Name is the property, requirement or import that is missing, if any.
	Name string `json:"name,omitempty"`
}

func (p Problem) String() string {
	prefix := ""
	if p.Severity == Warning {
		prefix = "warning: "
	}
	return fmt.Sprintf("%s:%d:%d: %s%s", p.File, p.Line, p.Column, prefix, p.Message)
}

// An Origin is the text that defines something. Key is its name and YAML its
// body, both as written: an alias is not followed.
type Origin struct {
	File *File
	Key  *yaml.Node
	YAML *yaml.Node
}
