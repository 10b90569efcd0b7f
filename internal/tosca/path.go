package tosca

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// queryCall reads the arguments of a function that looks beyond them.
func (c *checker) queryCall(e *Expr, nodes []*yaml.Node, want *Schema, what label, sc *scope) {
	switch e.Func {
	case "get_input":
		c.inputCall(e, nodes, sc)
	case "value":
		if e.Args = c.keys(nodes, sc); sc.value == nil {
			c.fail(CodeFunction, e.YAML, "$value means something only in a validation clause")
			return
		}
		e.schema = c.dig(sc.value, e.Args, c.fail)
	case "node_index":
		if sc.node == nil && sc.source == nil && (sc.self == nil || sc.self.Kind != NodeType) && sc.entity == nil {
			c.bend(CodeFunction, e.YAML, "$node_index means something only inside a node")
		}
	case "relationship_index":
		if sc.requirement == nil && (sc.self == nil || sc.self.Kind != RelationshipType) {
			c.bend(CodeFunction, e.YAML, "$relationship_index means something only inside a requirement or a relationship")
		}
	case "get_nodes_of_type":
		if t := c.findType(NodeType, nodes[0]); t != nil {
			e.Args = []*Expr{{Value: t.ID, YAML: nodes[0]}}
		}
	default:
		if e.Path = c.path(nodes, e.Func, sc); e.Path != nil {
			c.queries = append(c.queries, query{checker: c, call: e, want: want, what: what, scope: sc, nodes: nodes, holder: sc.holder})
		}
	}
}

func (c *checker) keys(nodes []*yaml.Node, sc *scope) []*Expr {
	if len(nodes) == 0 {
		return nil
	}
	keys := make([]*Expr, len(nodes))
	for i, n := range nodes {
		if c.Dialect == V13 && sc.node != nil && deref(n).Value == "INDEX" {
			keys[i] = call("node_index", n)
		} else {
			keys[i] = c.value(n, nil, label{noun: "a key"}, sc)
		}
	}
	return keys
}

func (c *checker) inputCall(e *Expr, nodes []*yaml.Node, sc *scope) {
	n := deref(nodes[0])
	name := c.scalarText(n, "the name of an input")
	e.Args = append([]*Expr{{Value: name, YAML: n}}, c.keys(nodes[1:], sc)...)
	if name == "" {
		return
	}
	var input *Property
	if sc.inputs != nil {
		input = sc.inputs.Get(name)
	}
	if input == nil && c.template == nil {
		// A type may leave the input to the templates that use it.
		c.queries = append(c.queries, query{checker: c, call: e, nodes: nodes})
		return
	}
	if input == nil {
		c.refer(ToInput, n)
		input = c.template.Inputs.Get(name)
	}
	if input != nil {
		e.schema = c.dig(&input.Schema, e.Args[1:], c.fail)
		return
	}
	report := c.fail
	if sc.inputs != nil { // whoever starts a workflow may pass it more
		report = c.warn
	}
	if !c.unreadable("inputs") {
		report(CodeUnknownName, n, "there is no input %q", name).suggest(c.nearest(name, c.template.Inputs.Names()))
	}
}

// dig returns the schema of a part of a value, as far as it can be known.
func (c *checker) dig(s *Schema, keys []*Expr, report reporter) *Schema {
	for _, key := range keys {
		name, isName := key.Value.(string)
		switch base := s.Base(); {
		case base == AnyBase || base == ComplexBase && (key.Kind != Constant || s.Type.Properties.Len() == 0):
			return nil
		case base == MapBase || base == ListBase && !isName:
			s = s.Entries()
		case base == RangeBase:
			s = primitive(IntegerBase)
		case base == ComplexBase && s.Type.Properties.Has(name):
			s = &s.Type.Properties.Get(name).Schema
		default:
			report(CodeUnknownName, key.YAML, "a value of type %s has no part %s", s.Type.Name, key).
				suggest(c.nearest(name, s.Type.Properties.Names()))
			return nil
		}
	}
	return s
}

// A pathReader takes the words of a path one by one.
type pathReader struct {
	*checker
	scope *scope
	rest  []*yaml.Node
}

// word returns the next word, unless it is the last, which is always a name.
func (r *pathReader) word() string {
	if len(r.rest) < 2 || !isScalar(r.rest[0]) {
		return ""
	}
	return deref(r.rest[0]).Value
}

func (r *pathReader) take() string {
	text := r.scalarText(r.rest[0], "a name in a path")
	r.rest = r.rest[1:]
	return text
}

// indexed completes a step with the index that follows, if one does.
func (r *pathReader) indexed(step Step) Step {
	if len(r.rest) < 2 {
		return step
	}
	switch n := deref(r.rest[0]); {
	case r.word() == "ALL":
		step.All = true
	case !isText(n) || functionName(n.Value) != "":
		step.Index = r.value(n, primitive(IntegerBase), label{noun: "an index"}, r.scope)
		if index, ok := step.Index.Value.(int64); ok && index < 0 {
			r.fail(CodeValue, n, "an index cannot be negative")
		}
	default:
		return step
	}
	r.rest = r.rest[1:]
	return step
}

// path reads a path that ends in a name, and perhaps keys into its value.
func (c *checker) path(nodes []*yaml.Node, function string, sc *scope) *Path {
	before := c.errors
	r := pathReader{checker: c, scope: sc, rest: nodes}
	p := &Path{Start: r.take(), Loose: c.Dialect != V20 && (function == "get_property" || function == "get_attribute")}
	switch kind := slices.Index([]string{StepSource: "SOURCE", StepTarget: "TARGET", StepHost: "HOST"}, p.Start); {
	case kind > 0:
		c.bendIn2(CodeFunction, nodes[0], "in TOSCA 2.0, a path starts with SELF or the name of a template, not with %s", p.Start)
		p.Start, p.Steps = Self, []Step{{Kind: StepKind(kind)}}
	case p.Start != Self && c.Dialect == V20:
		if step := r.indexed(Step{Kind: StepInstance}); step.All || step.Index != nil {
			p.Steps = append(p.Steps, step)
		}
	}
	if c.Dialect == V20 {
		r.steps(p)
	}
	p.Name = r.take()
	if function != "get_artifact" || c.Dialect == V20 { // 1.x adds where to put the file
		p.Rest = c.keys(r.rest, sc)
	}
	if c.errors > before {
		return nil
	}
	return p
}

func (r *pathReader) steps(p *Path) {
	// at is the kind of thing reached. A name may start at a node or a relationship.
	at := NodeType
	if sc := r.scope; p.Start == Self && (sc.requirement != nil || sc.self != nil && sc.self.Kind == RelationshipType) ||
		p.Start != Self && r.template != nil && !r.template.Nodes.Has(p.Start) && r.template.Relationships.Has(p.Start) {
		at = RelationshipType
	}
	if len(p.Steps) > 0 {
		at = NodeType
	}
	for slices.Contains([]string{"SOURCE", "TARGET", "RELATIONSHIP", "CAPABILITY"}, r.word()) {
		var step Step
		switch keyword := r.take(); {
		case keyword == "SOURCE":
			step, at = Step{Kind: StepSource}, NodeType
		case keyword == "TARGET":
			step, at = Step{Kind: StepTarget}, NodeType
		case keyword == "CAPABILITY" && (at != NodeType || len(r.rest) < 2):
			step, at = Step{Kind: StepCapability}, CapabilityType
		case keyword == "CAPABILITY":
			step, at = Step{Kind: StepCapability, Name: r.take()}, CapabilityType
		case at == CapabilityType || len(r.rest) < 2:
			step, at = r.indexed(Step{Kind: StepIncoming}), RelationshipType
		default:
			step, at = r.indexed(Step{Kind: StepRequirement, Name: r.take()}), RelationshipType
		}
		p.Steps = append(p.Steps, step)
	}
}

// mapOutput reads the attribute into which an output goes.
func (c *checker) mapOutput(p *Property, n *yaml.Node, sc *scope) {
	if n = deref(n); !isList(n) || len(n.Content) < 2 {
		c.fail(CodeShape, n, "output %q must name an attribute, as in [SELF, attribute]", p.Name)
		return
	}
	if p.Mapping != nil {
		c.bendIn2(CodeRefinement, n, "output %q is mapped already, which cannot be changed", p.Name)
	}
	e := call("get_attribute", n)
	c.queryCall(e, n.Content, &p.Schema, label{"output", p.Name}, sc)
	p.Mapping = e.Path
}
