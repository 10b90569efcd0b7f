package family

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"libretto/catalog"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/plan"
	"libretto/internal/tosca"
)

// A Proof compares the plan of an item with that of the preset that is named after it.
type Proof struct {
	Item *catalog.Item
	// Nodes and Relationships count what was compared.
	Nodes, Relationships int
	// Renamed gives the new names of the item's nodes, where they have one.
	Renamed     map[string]string
	Differences []string

	refuted bool // by planning, and not by an obstacle that was seen beforehand
}

// Holds reports whether the preset plans to the same nodes, values and relationships.
func (p Proof) Holds() bool { return len(p.Differences) == 0 }

// prove plans both sides with their defaults. An input without one stays
// unknown in both, so the proof covers whatever is entered for it.
func prove(ctx context.Context, request plan.Request, merged *catalog.Content, m *member) (Proof, error) {
	proof := Proof{Item: m.Item, Renamed: m.names}
	original := request
	original.Template, original.Secret = m.Template, m.Form.HoldsSecret
	preset := merged.Form.Preset(m.Item.Slug).Values
	request.Inputs = maps.Clone(preset)
	// An order does not carry the values of fields that a condition hides.
	maps.DeleteFunc(request.Inputs, func(name string, _ any) bool { return !merged.Form.Asks(merged.Form.Field(name), preset) })

	var plans [2]*plan.Plan
	for i, r := range []plan.Request{original, request} {
		var err error
		plans[i], err = plan.Make(ctx, r)
		if refusal, ok := errors.AsType[*plan.Error](err); ok {
			side := [...]string{"It", "Its preset"}[i]
			proof.Differences, proof.refuted = []string{side + " cannot be planned: " + refusal.Problems[0].Message}, true
			return proof, nil
		} else if err != nil {
			return proof, err
		}
	}
	rename(plans[0], m.names)
	rename(plans[1], nil)
	proof.Nodes, proof.Relationships = len(plans[0].Nodes), len(plans[0].Relationships)
	maps.DeleteFunc(plans[1].Outputs, func(name string, _ any) bool { return !m.Template.Outputs.Has(name) })
	proof.Differences = words(plan.Diff(plans[0], plans[1]))
	proof.refuted = !proof.Holds()
	return proof, nil
}

// rename gives the nodes of a plan other names, and takes the index off a first
// instance, since an optional node has one and its original does not.
func rename(p *plan.Plan, names map[string]string) {
	id := func(old string) string {
		end := strings.IndexAny(old+"/", "[/")
		name, rest := old[:end], strings.TrimPrefix(old[end:], "[0]")
		return cmp.Or(names[name], name) + rest
	}
	ids := func(old []string) []string {
		renamed := make([]string, len(old))
		for i := range old {
			renamed[i] = id(old[i])
		}
		return renamed
	}
	// What is not known yet is identified by its reason, which names nodes.
	swaps := renamer{}
	for _, n := range p.Nodes {
		swaps[n.ID] = id(n.ID)
	}
	values := swaps.values
	for _, n := range p.Nodes {
		n.ID, n.Properties = id(n.ID), values(n.Properties)
		n.Capabilities = maps.Clone(n.Capabilities)
		for name, properties := range n.Capabilities {
			n.Capabilities[name] = values(properties)
		}
	}
	for _, r := range p.Relationships {
		r.Source, r.Target, r.Properties = id(r.Source), id(r.Target), values(r.Properties)
	}
	for _, step := range p.Steps {
		step.Nodes = ids(step.Nodes)
		for _, operation := range step.Operations {
			operation.Inputs = values(operation.Inputs)
		}
	}
	for _, policy := range p.Policies {
		policy.Nodes, policy.Properties = ids(policy.Nodes), values(policy.Properties)
	}
	for i, a := range p.Allocations {
		p.Allocations[i].Source, p.Allocations[i].Target = id(a.Source), id(a.Target)
	}
	for _, s := range p.Substitutions {
		s.Node = id(s.Node)
	}
	p.Outputs = values(p.Outputs)
}

// A renamer has the new ids of nodes, by their old ones.
type renamer map[string]string

func (r renamer) values(values map[string]any) map[string]any {
	renamed := make(map[string]any, len(values))
	for key, v := range values {
		renamed[key] = r.value(v)
	}
	return renamed
}

func (r renamer) value(v any) any {
	switch v := v.(type) {
	case tosca.Pending:
		parts := strings.FieldsFunc(v.Reason, func(c rune) bool { return c == ' ' || c == '"' })
		for i, word := range parts {
			parts[i] = cmp.Or(r[word], word)
		}
		return tosca.Pending{Reason: strings.Join(parts, " ")}
	case map[string]any:
		return r.values(v)
	case []any:
		list := make([]any, len(v))
		for i := range v {
			list[i] = r.value(v[i])
		}
		return list
	}
	return v
}

func words(c plan.Changes) []string {
	var lines []string
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	value := func(of string, v plan.ValueChange) {
		say("%s%s would be %s instead of %s.", of, v.Name, cmp.Or(v.To, "unset"), cmp.Or(v.From, "unset"))
	}
	for _, n := range c.Added {
		say("The preset would add the node %s.", n.ID)
	}
	for _, n := range c.Removed {
		say("The preset would lack the node %s.", n.ID)
	}
	for _, n := range c.Changed {
		for _, v := range n.Values {
			value("In "+n.ID+", ", v)
		}
	}
	for _, r := range c.Connected {
		say("The preset would connect %s to %s.", r.Source, r.Target)
	}
	for _, r := range c.Disconnected {
		say("The preset would not connect %s to %s.", r.Source, r.Target)
	}
	for _, v := range c.Outputs {
		value("The output ", v)
	}
	return lines
}

// Originals returns the published items after which presets of a release are named.
func Originals(ctx context.Context, cat *catalog.Catalog, actor auth.Actor, r *catalog.Release) ([]*catalog.Item, error) {
	if len(r.Form.Presets) == 0 || !actor.Is(auth.Designer) {
		return nil, nil
	}
	items, err := cat.Published(ctx, actor)
	return slices.DeleteFunc(items, func(it *catalog.Item) bool {
		return it.Slug == r.Item.Slug || r.Form.Preset(it.Slug) == nil
	}), err
}

// Prove compares the current version of a merged item with each of its
// originals. The draft may have been edited since the merge, and so may they.
func Prove(ctx context.Context, cat *catalog.Catalog, actor auth.Actor, slug string) ([]Proof, error) {
	if err := actor.Require(auth.Designer); err != nil {
		return nil, err
	}
	r, err := cat.Open(ctx, actor, slug, "")
	if err != nil {
		return nil, err
	}
	originals, err := Originals(ctx, cat, actor, r)
	if err != nil {
		return nil, err
	}
	merged, err := takeApart(r, r.Template)
	if err != nil {
		return nil, err
	}
	request, err := cat.PlanRequest(ctx, actor, r.Content)
	if err != nil {
		return nil, err
	}
	proofs := make([]Proof, len(originals))
	for i, it := range originals {
		original, err := cat.Open(ctx, actor, it.Slug, "")
		if err != nil {
			return nil, err
		}
		m, err := takeApart(original, r.Template)
		if err != nil {
			return nil, err
		}
		if proofs[i], err = prove(ctx, request, r.Content, m); err != nil {
			return nil, err
		}
		proofs[i].Differences = append(proofs[i].Differences, m.unplanned(merged)...)
	}
	return proofs, nil
}

// unplanned lists the differences that a plan does not show, such as in scripts and filters.
func (m *member) unplanned(merged *member) []string {
	var lines []string
	for _, p := range m.parts {
		switch twin := merged.byID[p.partID]; {
		case p.section == inputSection:
		case twin == nil:
			lines = append(lines, fmt.Sprintf("The merged item lacks %s.", p.partID))
		case p.frameDifference(twin) != "":
			lines = append(lines, fmt.Sprintf("The two differ in %s.", p.frameDifference(twin)))
		}
	}
	if path := m.differingFile(merged); path != "" {
		lines = append(lines, fmt.Sprintf("The two differ in the file %s.", path))
	}
	return lines
}

// Replace deprecates originals in favour of the item that they were merged into, if every proof holds.
func Replace(ctx context.Context, cat *catalog.Catalog, actor auth.Actor, slug string, originals []string) error {
	proofs, err := Prove(ctx, cat, actor, slug)
	if err != nil {
		return err
	}
	if len(originals) == 0 {
		return fault.InField("items", "Choose the items to deprecate.")
	}
	for _, original := range originals {
		if !slices.ContainsFunc(proofs, func(p Proof) bool { return p.Item.Slug == original && p.Holds() }) {
			return fault.InField("items", "%s has no preset that plans as %s does.", slug, original)
		}
	}
	return cat.Supersede(ctx, actor, slug, originals)
}
