package inventory

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"libretto/catalog/form"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/plan"
	"libretto/internal/tosca"
)

// propertiesField is the group of a Kind's form that has the node's own properties.
const propertiesField = "properties"

// A Kind is a node type of which resources can be registered.
type Kind struct {
	tosca.NamedType
	// Library is the entry of the library that defines the type; "" for the Simple Profile.
	Library string
	// Form has a group for the properties, and one for each capability that has any.
	Form *form.Form
}

// Types returns the node types of the Simple Profile, or those that an entry of the library adds.
func (inv *Inventory) Types(ctx context.Context, actor auth.Actor, entry string) ([]tosca.NamedType, error) {
	t, err := inv.importing(ctx, actor, entry)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(t.Types(tosca.NodeType), func(n tosca.NamedType) bool { return entry != "" && n.Type.BuiltIn() }), nil
}

// importing returns a template that has nothing but an import of a library's entry.
func (inv *Inventory) importing(ctx context.Context, actor auth.Actor, entry string) (*tosca.Template, error) {
	if err := actor.Require(auth.Admin); err != nil {
		return nil, err
	}
	source := fmt.Sprintf("tosca_definitions_version: %s\n", tosca.V13)
	if entry != "" {
		entries, err := inv.library.Entries(ctx, actor)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(entries, func(e library.Entry) bool { return e.Name == entry }) {
			return nil, fault.InField("library", "The library has no entry “%s”.", entry)
		}
		source += "imports: [" + strconv.Quote(entry) + "]\n"
	}
	t, _, err := inv.library.Check(ctx, tosca.Single("registration.yaml", []byte(source)))
	if err == nil && !t.Valid() {
		return nil, fault.InField("library", "“%s” has errors, such as this one: %s", entry, t.Errors()[0])
	}
	return t, err
}

// Kind returns a node type, with the form in which a resource of it is described.
func (inv *Inventory) Kind(ctx context.Context, actor auth.Actor, entry, name string) (*Kind, error) {
	t, err := inv.importing(ctx, actor, entry)
	if err != nil {
		return nil, err
	}
	found := t.Lookup(tosca.NodeType, name)
	if found == nil {
		return nil, fault.InField("type", "There is no node type “%s”. For one that is not built in, name the library's entry that defines it.", name)
	}
	return &Kind{NamedType: tosca.NamedType{Name: name, Type: found}, Library: entry, Form: formOf(found)}, nil
}

func formOf(t *tosca.Type) *form.Form {
	var groups []*tosca.Property
	add := func(name string, properties tosca.Table[*tosca.Property], required bool) {
		if properties.Len() > 0 {
			schema := tosca.Schema{Type: &tosca.Type{Base: tosca.ComplexBase, Properties: properties}}
			groups = append(groups, &tosca.Property{Name: name, Schema: schema, Required: required})
		}
	}
	add(propertiesField, t.Properties, true)
	for name, def := range t.Capabilities.All() {
		if name != propertiesField {
			add(name, def.Properties, false)
		}
	}
	return form.Of(groups...)
}

// Values puts properties and capabilities together as the values of a Kind's form.
func Values(properties map[string]any, capabilities map[string]any) map[string]any {
	values := map[string]any{}
	for name, group := range capabilities {
		values[name] = group
	}
	if len(properties) > 0 {
		values[propertiesField] = properties
	}
	return values
}

// resource checks the values of the kind's form, and returns the resource that has them.
func (k *Kind) resource(id string, values, previous map[string]any) (*plan.Resource, map[string]any, error) {
	if values[propertiesField] == nil && k.Form.Field(propertiesField) != nil {
		values = form.Join(values, map[string]any{propertiesField: map[string]any{}})
	}
	typed, err := k.Form.Check(values, form.Options{Previous: previous})
	if err != nil {
		return nil, nil, err
	}
	group := func(name string, defs tosca.Table[*tosca.Property]) plan.Values {
		all, _ := typed[name].(map[string]any)
		if all == nil {
			all = map[string]any{}
		}
		for property, def := range defs.All() {
			if preset, ok := def.Preset().Constant(); ok && all[property] == nil {
				all[property] = preset
			}
		}
		return all
	}
	node := &plan.Node{
		Type: k.Name, Lineage: k.Type.Lineage(), Template: &tosca.Node{Entity: tosca.Entity{Type: k.Type}},
		Properties: group(propertiesField, k.Type.Properties), Capabilities: map[string]plan.Values{},
	}
	for name, def := range k.Type.Capabilities.All() {
		node.Capabilities[name] = group(name, def.Properties)
	}
	secrets := takeSecrets(node)
	return (&plan.Plan{Nodes: []*plan.Node{node}}).Resources(func(string) string { return id })[0], secrets, nil
}

// takeSecrets hides the properties of a node that hold a secret, and returns
// their values, grouped as in a Kind's form.
func takeSecrets(n *plan.Node) map[string]any {
	secrets := map[string]any{}
	take := func(group string, values plan.Values, defs tosca.Table[*tosca.Property]) plan.Values {
		public, taken := plan.Values{}, map[string]any{}
		for name, v := range values {
			hidden, computed := v.(plan.Secret)
			if computed {
				v, _ = hidden.Reveal()
			}
			if def := defs.Get(name); computed || v != nil && def != nil && form.IsSecret(def) {
				taken[name], v = v, plan.Secret{}
				secrets[group] = taken
			}
			public[name] = v
		}
		return public
	}
	t := n.Template.Type
	n.Properties = take(propertiesField, n.Properties, t.Properties)
	n.Attributes = take("attributes", n.Attributes, t.Attributes)
	capabilities := map[string]plan.Values{}
	for name, def := range t.Capabilities.All() {
		capabilities[name] = take(name, n.Capabilities[name], def.Properties)
	}
	n.Capabilities = capabilities
	return secrets
}
