package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"libretto/internal/prose"
)

// subject names what is being selected. Consumers read it, so it has no word of TOSCA.
func (s *search) subject() string {
	if s.need != nil {
		return fmt.Sprintf("the %s of %q", s.need.requirement.Name, s.source.id)
	}
	return strconv.Quote(s.source.id)
}

// conclude records how the search ended, and reports it if that is a problem.
func (s *search) conclude() error {
	selection := s.selection
	s.plan.Selections = append(s.plan.Selections, selection)
	slices.SortStableFunc(selection.Misses, func(a, b Miss) int { return cmp.Compare(len(a.Failed), len(b.Failed)) })
	selection.Misses = selection.Misses[:min(len(selection.Misses), MaxMatches)]
	if s.satisfied() {
		selection.State, selection.Reason = Met, sentence(cmp.Or(s.how, "nothing is asked for"))
		return nil
	}
	selection.Reason = sentence(s.tally())
	switch {
	case selection.Optional:
		selection.State = Open
	case s.need != nil && s.need.mayStayOpen() && len(s.filters) == 0 && !s.policy.given:
		selection.State = Open
		if s.source.index == 0 && !s.need.mapped {
			s.warn(problemAt(s.origin(), s.source, "%s is left open: no target is named, and %s", s.subject(), s.tally()))
		}
	case s.policy.waits || s.req.Trial:
		selection.State, selection.Order = Waiting, s.policy.order
	default:
		selection.State = Unmet
		problem := problemAt(s.origin(), s.source, "%s needs %d %s, and %s", s.subject(), selection.Count, selection.Wants, s.shortfall())
		problem.Selection = selection.Key
		return s.report(problem)
	}
	return nil
}

func (s *search) tally() string {
	switch {
	case s.found == 1:
		return "only 1 fits"
	case s.found > 1:
		return fmt.Sprintf("only %d fit", s.found)
	case len(s.selection.Misses) > 0:
		return "none fits"
	}
	return cmp.Or(s.note, "there is none")
}

// shortfall says how many were found, and why the nearest misses do not fit.
func (s *search) shortfall() string {
	const most = 5
	var reasons []string
	for _, m := range s.selection.Misses[:min(most, len(s.selection.Misses))] {
		reasons = append(reasons, m.Name+": "+listFailures(m.Failed))
	}
	if len(reasons) == 0 {
		return s.tally()
	}
	return s.tally() + " (" + strings.Join(reasons, "; ") + ")"
}

func listFailures(failed []Failure) string {
	texts := make([]string, len(failed))
	for i, f := range failed {
		texts[i] = f.String()
	}
	return strings.Join(texts, ", and ")
}

// sentence finishes a reason, which starts with a word of our own.
func sentence(text string) string { return prose.Capital(text) + "." }
