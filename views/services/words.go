// Package serviceview holds the pages on which services are ordered, shown and
// changed. Consumers read them, so they say "part" and "setting", never "node".
package serviceview

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"libretto/catalog/form"
	"libretto/catalog/service"
	"libretto/designer/diagram"
	"libretto/internal/plan"
	"libretto/internal/prose"
	"libretto/internal/target"
	"libretto/internal/tosca"
	"libretto/views/ui"
)

// mostRows bounds the rows of a table about one plan, which may have 100,000 parts.
const mostRows = 200

func firstRows[T any](all []T) []T { return all[:min(len(all), mostRows)] }

func stateWords(state target.State) (ui.Tone, string) {
	switch state {
	case target.Recorded:
		return ui.Success, "Recorded"
	case target.Waiting:
		return ui.Warning, "Waiting"
	case target.Running:
		return ui.Success, "Running"
	case target.Creating, target.Updating, target.Removing:
		return ui.Accent, form.Label(string(state))
	case target.Faulty:
		return ui.Danger, "Failed"
	default:
		return ui.Neutral, "Removed"
	}
}

// partName returns what to call a node of any of the plans.
func partName(id string, plans ...*plan.Plan) string {
	if !strings.HasPrefix(id, plan.InventoryPrefix) {
		return prose.Name(id)
	}
	for _, p := range plans {
		if n := p.Node(id); n != nil {
			return n.Name
		}
	}
	return "something that exists already"
}

// sortOf returns what a node is, in the words of the diagram.
func sortOf(typeName string) string {
	card := &diagram.Node{Subtitle: diagram.TypeLabel(typeName)}
	(&diagram.Picture{Nodes: []*diagram.Node{card}}).Plain()
	return card.Subtitle
}

// valueLabel words a name such as "host.num_cpus".
func valueLabel(name string) string {
	switch name {
	case "node type":
		return "Kind"
	case "realised by":
		return "Provided by"
	}
	if step, ok := strings.CutPrefix(name, stepPrefix); ok {
		name = "step " + step
	}
	parts := strings.Split(prose.Counted(name), ".")
	for i, part := range parts {
		parts[i] = form.Label(part)
	}
	return strings.Join(parts, " › ")
}

func needTone(sel *plan.Selection) (ui.Tone, string) {
	switch sel.State {
	case plan.Waiting:
		return ui.Warning, "Waiting"
	case plan.Open:
		return ui.Neutral, "Going without"
	case plan.Unmet:
		return ui.Danger, "Not found"
	default:
		return ui.Success, "Found"
	}
}

func candidateNames(all []plan.Candidate) string {
	names := make([]string, len(all))
	for i, c := range all {
		names[i] = c.Name
	}
	return strings.Join(names, ", ")
}

// clauseSubject finds the names that a filter's clauses are about, as in "host.num_cpus must be at least 4".
var clauseSubject = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^| or | and )([\w.-]+) must `) })

// plainClause puts labels in the place of those names.
func plainClause(clause string) string {
	return clauseSubject().ReplaceAllStringFunc(clause, func(match string) string {
		parts := clauseSubject().FindStringSubmatch(match)
		return parts[1] + valueLabel(parts[2]) + " must "
	})
}

func failures(miss plan.Miss) string {
	parts := make([]string, len(miss.Failed))
	for i, f := range miss.Failed {
		parts[i] = service.Sentence(plainClause(f.String()))
	}
	return strings.Join(parts, " ")
}

// A line is a labelled value.
type line struct {
	label string
	value any
}

func linesOf(prefix string, values plan.Values) []line {
	var lines []line
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, line{valueLabel(prefix + name), values[name]})
	}
	return lines
}

// partLines leaves out what a capability has by default, which is mostly the same for every part.
func partLines(t *tosca.Template, n *plan.Node) []line {
	lines := append(linesOf("", n.Properties), linesOf("", n.Attributes)...)
	kind := t.Lookup(tosca.NodeType, n.Type)
	for _, name := range slices.Sorted(maps.Keys(n.Capabilities)) {
		values := maps.Clone(n.Capabilities[name])
		if kind != nil && kind.Capabilities.Has(name) {
			for property, def := range kind.Capabilities.Get(name).Properties.All() {
				if preset, ok := def.Preset().Constant(); ok && tosca.Format(preset) == tosca.Format(values[property]) {
					delete(values, property)
				}
			}
		}
		lines = append(lines, linesOf(name+".", values)...)
	}
	return lines
}

func isPending(v any) bool {
	_, pending := tosca.FirstPending(v)
	return pending
}

func isSecret(v any) bool {
	_, secret := v.(plan.Secret)
	return secret
}

func valueText(v any) string {
	switch v {
	case true:
		return "Yes"
	case false:
		return "No"
	}
	return tosca.Format(v)
}

// valueLines gives each entry of a list, such as an address, a line of its own.
func valueLines(v any) string {
	list, isList := v.([]any)
	if !isList {
		return valueText(v)
	}
	if len(list) == 0 {
		return "None"
	}
	lines := make([]string, len(list))
	for i, entry := range list {
		if isSecret(entry) {
			lines[i] = form.Mask
		} else {
			lines[i] = valueText(entry)
		}
	}
	return strings.Join(lines, "\n")
}

func kindIcon(kind service.Kind) string {
	switch kind {
	case service.KindOrder:
		return "circle-plus"
	case service.KindUpgrade:
		return "circle-arrow-up"
	case service.KindRollback:
		return "undo-2"
	case service.KindRefresh:
		return "refresh-cw"
	case service.KindRemove:
		return "trash-2"
	default:
		return "sliders-horizontal"
	}
}

func crumbs(of ...service.Service) []ui.Link {
	links := []ui.Link{{Label: "Services", Href: "/services"}}
	for _, s := range of {
		links = append(links, ui.Link{Label: s.Name, Href: s.Link()})
	}
	return links
}

func isChosen(sel *plan.Selection, c plan.Candidate) bool { return slices.Contains(sel.Chosen, c) }

func changedText(text string) string {
	switch text {
	case "":
		return "not set"
	case plan.Mask:
		return form.Mask
	case "true", "false":
		return valueText(text == "true")
	}
	return text
}

// stepPrefix starts the names of a part's steps, and of what they are given.
const stepPrefix = "Standard."

// withoutEchoes leaves out a step's input that only passes on another change of its part.
func withoutEchoes(changes []plan.ValueChange) []plan.ValueChange {
	own := map[[2]string]bool{}
	for _, c := range changes {
		if !strings.HasPrefix(c.Name, stepPrefix) {
			own[[2]string{c.From, c.To}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c plan.ValueChange) bool {
		return strings.HasPrefix(c.Name, stepPrefix) && own[[2]string{c.From, c.To}]
	})
}

// amongKept leaves out the connections that come or go with their own part.
func amongKept(relationships []*plan.Relationship, gone []*plan.Node) []*plan.Relationship {
	ids := make(map[string]bool, len(gone))
	for _, n := range gone {
		ids[n.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(relationships), func(r *plan.Relationship) bool { return ids[r.Source] })
}
