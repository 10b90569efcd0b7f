package plan

import (
	"maps"
	"slices"

	"libretto/internal/tosca"
)

// Changes say what going from one plan to another does.
type Changes struct {
	Added        []*Node         `json:"added,omitempty"`
	Changed      []NodeChange    `json:"changed,omitempty"`
	Removed      []*Node         `json:"removed,omitempty"`
	Connected    []*Relationship `json:"connected,omitempty"`
	Disconnected []*Relationship `json:"disconnected,omitempty"`
	Outputs      []ValueChange   `json:"outputs,omitempty"`
}

// A NodeChange lists what differs in a node that both plans have.
type NodeChange struct {
	ID     string        `json:"id"`
	Values []ValueChange `json:"values"`
}

// A ValueChange is one value, before and after, as text for people. A secret
// is Mask on both sides, and a value that is not set is empty.
type ValueChange struct {
	// Name is a property's; "host.num_cpus" for one of a capability, of a
	// relationship or of an operation; or "node type" or "realised by".
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

// None reports whether the two plans come to the same.
func (c Changes) None() bool {
	return len(c.Added)+len(c.Changed)+len(c.Removed)+len(c.Connected)+len(c.Disconnected)+len(c.Outputs) == 0
}

// Diff compares two plans, of which either may be nil or read from JSON. It
// sees that a secret has changed only if both plans have its value.
func Diff(from, to *Plan) Changes {
	if from == nil {
		from = &Plan{}
	}
	if to == nil {
		to = &Plan{}
	}
	changes := Changes{
		Connected:    missingFrom(from.Relationships, to.Relationships),
		Disconnected: missingFrom(to.Relationships, from.Relationships),
		Outputs:      diffValues(from.Outputs, to.Outputs),
	}
	before, after := from.valuesByNode(), to.valuesByNode()
	for _, n := range to.Nodes {
		if before[n.ID] == nil {
			changes.Added = append(changes.Added, n)
		} else if values := diffValues(before[n.ID], after[n.ID]); len(values) > 0 {
			changes.Changed = append(changes.Changed, NodeChange{n.ID, values})
		}
	}
	for _, n := range from.Nodes {
		if after[n.ID] == nil {
			changes.Removed = append(changes.Removed, n)
		}
	}
	return changes
}

// valuesByNode gathers, under one name each, all that the plan says of each node.
func (p *Plan) valuesByNode() map[string]Values {
	all := make(map[string]Values, len(p.Nodes))
	add := func(node, prefix string, values Values) {
		if into := all[node]; into != nil {
			for name, v := range values {
				into[prefix+name] = v
			}
		}
	}
	for _, n := range p.Nodes {
		all[n.ID] = Values{}
		if n.State == Existing {
			continue // changes to it are not this plan's doing
		}
		// The space keeps these apart from properties of the same name.
		add(n.ID, "", Values{"node type": n.Type})
		add(n.ID, "", n.Properties)
		add(n.ID, "file of ", n.Artifacts)
		for name, values := range n.Capabilities {
			add(n.ID, name+".", values)
		}
	}
	for _, r := range p.Relationships {
		add(r.Source, r.Requirement+" to "+r.Target+".", r.Properties)
	}
	for _, a := range p.Allocations {
		add(a.Source, a.Requirement+" to "+a.Target+".", Values{a.Property: a.Text})
	}
	for _, s := range p.Substitutions {
		add(s.Node, "", Values{"realised by": s.Chosen.String()})
	}
	for _, step := range p.Steps {
		for _, op := range step.Operations {
			add(step.Nodes[0], op.Name+".", op.Inputs)
			add(step.Nodes[0], "", Values{op.Name: op.Implementation})
		}
	}
	for _, policy := range p.Policies {
		for _, node := range policy.Nodes {
			add(node, policy.Name+".", policy.Properties)
		}
	}
	return all
}

// missingFrom returns those of list that known lacks.
func missingFrom(known, list []*Relationship) []*Relationship {
	key := func(r *Relationship) [3]string { return [3]string{r.Source, r.Requirement, r.Target} }
	counts := make(map[[3]string]int, len(known))
	for _, r := range known {
		counts[key(r)]++
	}
	var missing []*Relationship
	for _, r := range list {
		if counts[key(r)]--; counts[key(r)] < 0 {
			missing = append(missing, r)
		}
	}
	return missing
}

func diffValues(from, to Values) []ValueChange {
	names := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
	slices.Sort(names)
	var changes []ValueChange
	for _, name := range slices.Compact(names) {
		if same(from[name], to[name]) {
			continue
		}
		change := ValueChange{name, tosca.Format(from[name]), tosca.Format(to[name])}
		// A value that is secret on one side must not show on the other.
		if change.From == Mask && to[name] != nil || change.To == Mask && from[name] != nil {
			change.From, change.To = Mask, Mask
		}
		changes = append(changes, change)
	}
	return changes
}

func same(a, b any) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	a, aKnown := unwrap(a)
	b, bKnown := unwrap(b)
	return !aKnown || !bKnown || tosca.Equal(a, b) || tosca.Format(a) == tosca.Format(b)
}

func unwrap(v any) (any, bool) {
	if secret, ok := v.(Secret); ok {
		return secret.Reveal()
	}
	return v, true
}
