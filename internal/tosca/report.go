package tosca

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"
)

// A reporter records a problem with some severity.
type reporter func(code Code, at *yaml.Node, format string, args ...any) *Problem

// fail reports what makes a template unusable.
func (c *checker) fail(code Code, at *yaml.Node, format string, args ...any) *Problem {
	c.errors++
	return c.record(Error, c.errors, code, at, format, args)
}

// bend reports a broken rule whose meaning is clear all the same.
func (c *checker) bend(code Code, at *yaml.Node, format string, args ...any) *Problem {
	c.notes++
	return c.record(bent, c.notes, code, at, format, args)
}

// warn reports what is allowed, but may well be a mistake.
func (c *checker) warn(code Code, at *yaml.Node, format string, args ...any) *Problem {
	return c.record(Warning, len(c.problems), code, at, format, args)
}

// bendIn2 reports a rule that only 2.0 has.
func (c *checker) bendIn2(code Code, at *yaml.Node, format string, args ...any) *Problem {
	if c.Dialect != V20 {
		return &Problem{}
	}
	return c.bend(code, at, format, args...)
}

// record returns the problem, for details to be added before the next one.
func (c *checker) record(severity Severity, count int, code Code, at *yaml.Node, format string, args []any) *Problem {
	if count > MaxProblems+1 {
		return &Problem{}
	}
	p := problemAt(severity, code, cmp.Or(at, c.Root), fmt.Sprintf(format, args...))
	p.Node = c.node
	c.problems = append(c.problems, p)
	return &c.problems[len(c.problems)-1]
}

// suggest adds the "did you mean".
func (p *Problem) suggest(name string) {
	if name != "" {
		p.Suggestion = name
		p.Message += fmt.Sprintf("; did you mean %q?", name)
	}
}

// maxSuggestions bounds the work on a large file that is wrong throughout.
const maxSuggestions = 200

// nearest returns the candidate that name is most likely a slip for, or "".
func (r *run) nearest(name string, candidates ...[]string) string {
	if r.suggestions++; r.suggestions > maxSuggestions {
		return ""
	}
	return nearest(name, slices.Concat(candidates...))
}

func nearest(name string, candidates []string) string {
	lower := strings.ToLower(name)
	best, limit := "", min(max(len(name)/3, 1), 3, len(name)-1)
	for _, candidate := range candidates {
		if candidate == name || max(len(candidate)-len(name), len(name)-len(candidate)) > limit || len(name) > 200 {
			continue
		}
		other := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(lower, other)
		if distance == 2 && swapped(lower, other) {
			distance = 1
		}
		if distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}

// swapped reports whether two neighbouring letters have changed places.
func swapped(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// report returns the unit's problems in order. Warnings about a file from
// elsewhere are left out, as the template's author cannot act on them.
func (u *unit) report(strict bool, used func() usage) []Problem {
	var all []Problem
	found := slices.Concat(u.doc.problems, u.problems, u.file.problems)
	if u.file.imported {
		excuseUnused(found, u.file, used)
	}
	for _, p := range found {
		if p.Severity == bent {
			if p.Severity = Warning; strict {
				p.Severity = Error
			}
		}
		if p.File = u.file.Name; p.Severity == Error || !u.foreign {
			all = append(all, p)
		}
	}
	slices.SortStableFunc(all, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Message, b.Message))
	})
	// An anchored value is checked once for each alias of it.
	return slices.CompactFunc(all, func(a, b Problem) bool {
		return a.Line == b.Line && a.Column == b.Column && a.Message == b.Message
	})
}

// capProblems drops warnings before errors.
func capProblems(all []Problem) []Problem {
	if len(all) <= MaxProblems {
		return all
	}
	slices.SortStableFunc(all, func(a, b Problem) int { return cmp.Compare(a.Severity, b.Severity) })
	next := all[MaxProblems]
	return append(all[:MaxProblems], Problem{Severity: next.Severity, Code: CodeLimit, File: next.File, Line: next.Line, Column: next.Column,
		Message: fmt.Sprintf("there are more problems, from here on, than the limit of %d that are listed", MaxProblems)})
}
