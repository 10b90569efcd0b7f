package plan

import (
	"fmt"
	"strings"

	"libretto/internal/tosca"
)

// Limits on one plan. Each refusal names its limit.
const (
	MaxNodes         = 100_000
	MaxRelationships = 500_000
	MaxValueBytes    = 64 << 20   // of all its values together, roughly as JSON
	MaxCandidates    = 10_000_000 // nodes that its selections look at
	MaxDepth         = 32         // substitutions inside one another
	MaxMatches       = 20         // matches listed for one selection, and near misses too
)

// A Request is all that a plan depends on. Only Template is needed.
type Request struct {
	Template *tosca.Template
	// Inputs may be typed already, or anything that tosca.Convert takes. One
	// that is present and nil has no value, and is not missing.
	Inputs map[string]any
	// Secret reports whether a part of the inputs is or holds a secret. The
	// path is an input's name, then keys and list indexes. Whatever is
	// computed from such a part is a Secret in the plan.
	Secret func(path []string) bool

	Inventory   Inventory
	Substitutes []Substitute
	// Choices has, by Selection.Key, the IDs of the resources that the
	// consumer chose. One that does not fit is an error.
	Choices map[string][]string
	// Keep is the service's earlier plan. Its selections and substitutes stay
	// where they still fit.
	Keep *Plan
	// Reported has the attributes that a target has reported, by node id.
	Reported map[string]map[string]any

	// Trial plans as far as it can without a full order: an input that lacks
	// a value is pending, and a selection that finds too few waits.
	Trial bool
	// Terse lists no further matches and no near misses. Finding them takes longer than the choice itself.
	Terse bool
}

// A Substitute is a valid template with a substitution mapping. Of several
// that fit a node equally well, the first in the list is chosen.
type Substitute struct {
	Source
	Template *tosca.Template
}

// A Problem is a reason why there is no plan, or a warning about one. It never
// holds the value of a secret.
type Problem struct {
	Message string `json:"message"`
	// Demand, if set, says the same as the rest of a sentence about Input, for
	// someone who knows only the form: "must be at most 65535".
	Demand string `json:"-"`
	// Input, Selection and Node say what the problem is about, where it is
	// about one of them.
	Input     string `json:"input,omitempty"`
	Selection string `json:"selection,omitempty"`
	Node      string `json:"node,omitempty"`
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
}

func (p Problem) String() string {
	if p.File == "" {
		return p.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, p.Message)
}

// Error says why a request has no plan. Any other error from Make is the
// inventory's or the context's.
type Error struct {
	Problems []Problem
	// Selections and Substitutions explain the choices, as far as they got.
	Selections    []*Selection
	Substitutions []*Substitution
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}
