package form

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// A builder turns definitions into fields.
type builder struct {
	editor   bool
	tabs     *tabs
	warnings []string
	all      []*Field
	// The fields inside a type are made once, which ends the recursion of a
	// type that contains itself.
	groups  map[shared]siblings
	entries map[shared]*Field
	// unlinked are the sets of siblings whose conditions are still to be read.
	unlinked []siblings
}

// siblings are the fields of one group.
type siblings struct {
	inOrder []*Field
	byName  map[string]*Field
}

// siblingsFor returns an empty field for each definition.
func siblingsFor(defs []*tosca.Property) siblings {
	s := siblings{make([]*Field, len(defs)), make(map[string]*Field, len(defs))}
	for i, def := range defs {
		s.inOrder[i] = &Field{}
		s.byName[def.Name] = s.inOrder[i]
	}
	return s
}

type shared struct {
	definition any
	secret     bool
}

func newBuilder() *builder {
	return &builder{groups: map[shared]siblings{}, entries: map[shared]*Field{}}
}

func (b *builder) warn(format string, args ...any) {
	b.warnings = append(b.warnings, fmt.Sprintf(format, args...))
}

func (b *builder) root(defs []*tosca.Property) *Field {
	defs = open(defs)
	top := siblingsFor(defs)
	root := &Field{Control: Group, Required: true, Fields: top.inOrder, byName: top.byName, kind: group{}, editor: b.editor}
	for i, f := range root.Fields {
		b.property(f, defs[i], b.tabs.hintsOf(defs[i].Name), false)
		f.Required = f.Required && !b.editor
	}
	if !b.editor {
		b.link(top, true)
		for _, inner := range b.unlinked {
			b.link(inner, false)
		}
		b.spreadSecrets()
	}
	return root
}

// open returns the definitions whose value is not fixed.
func open(defs []*tosca.Property) []*tosca.Property {
	return slices.DeleteFunc(slices.Clone(defs), func(def *tosca.Property) bool { return def.Value != nil })
}

// property fills in the field of an input or of a data type's property. tab
// holds what the IM Dashboard's tabs say of it.
func (b *builder) property(f *Field, def *tosca.Property, tab tosca.Metadata, inSecret bool) {
	hints := def.Metadata
	f.Name, f.hints, f.Required = def.Name, hints, def.Required
	f.Label = cmp.Or(hints.Get(HintLabel).Text(), Label(def.Name))
	f.Help = strings.TrimSpace(cmp.Or(hints.Get(HintHelp).Text(), def.Description))
	if strings.HasSuffix(" "+strings.ToLower(f.Label), " "+strings.ToLower(strings.TrimSuffix(f.Help, "."))) {
		f.Help = "" // it only repeats the label
	}
	f.Placeholder = hints.Get(HintPlaceholder).Text()
	if def.Default != nil {
		value, constant := def.Default.Constant()
		f.Default, f.Computed = value, !constant
	}
	control := cmp.Or(hints.Get(HintControl).Text(), tab.Get("tag_type").Text())
	f.Secret = !b.editor && (inSecret || markedSecret(def, control))
	b.schema(f, &def.Schema)
	b.hintChoices(f, Structured(hints.Get(HintChoices)))
	b.hintPattern(f, tab.Get("pattern").Text())
	f.chooseControl(Control(control))
	if asked := hints.Get(HintControl).Text(); asked != "" && asked != password && Control(asked) != f.Control {
		b.warn("%s cannot be shown as %q.", f.Name, asked)
	}
}

// schema fills in what follows from a field's type and constraints.
func (b *builder) schema(f *Field, s *tosca.Schema) {
	b.all = append(b.all, f)
	f.Schema, f.editor = s, b.editor
	f.readRules(s.Clauses())
	switch base := s.Base(); {
	case base == tosca.ComplexBase && s.Type.Properties.Len() > 0:
		inner := b.group(s.Type, f.Secret)
		f.Control, f.kind, f.Fields, f.byName = Group, group{}, inner.inOrder, inner.byName
	case base == tosca.MapBase || base == tosca.ComplexBase:
		f.Control, f.kind, f.Entry = Map, dictionary{}, b.entry(s.Entries(), f.Secret)
	case base == tosca.ListBase && s.Type.Is("range") && !f.Secret:
		f.Control, f.kind, f.Entry = Range, ends{}, b.entry(s.Entries(), false)
	case base == tosca.ListBase:
		f.Control, f.kind, f.Entry = List, list{}, b.entry(s.Entries(), f.Secret)
	case base == tosca.ScalarBase && s.Type.Units != nil:
		f.Control, f.kind = Quantity, quantity{}
	case base == tosca.TimestampBase:
		f.Control, f.kind = DateTime, moment{}
	case base == tosca.RangeBase:
		f.Control, f.kind = Range, span{}
	case base == tosca.AnyBase || base == tosca.NilBase:
		f.Control, f.kind = Text, untyped{}
	case base == tosca.IntegerBase || base == tosca.FloatBase:
		f.Control, f.kind = Number, simple{}
	case base == tosca.BooleanBase:
		f.Control, f.kind = Switch, simple{}
	case base == tosca.VersionBase:
		f.Control, f.kind = Version, simple{}
	case base == tosca.BytesBase:
		f.Control, f.kind = File, simple{}
	default:
		f.Control, f.kind = Text, simple{}
	}
}

func (b *builder) group(t *tosca.Type, secret bool) siblings {
	key := shared{t, secret}
	if fields, made := b.groups[key]; made {
		return fields
	}
	defs := open(t.Properties.Values())
	fields := siblingsFor(defs)
	b.groups[key] = fields
	for i, def := range defs {
		b.property(fields.inOrder[i], def, tosca.Metadata{}, secret || !b.editor && isToken(t, def))
	}
	slices.SortStableFunc(fields.inOrder, byOrder)
	b.unlinked = append(b.unlinked, fields)
	return fields
}

func (b *builder) entry(s *tosca.Schema, secret bool) *Field {
	key := shared{s, secret}
	if f := b.entries[key]; f != nil {
		return f
	}
	f := &Field{Required: true, Secret: secret}
	b.entries[key] = f
	b.schema(f, s)
	f.chooseControl("")
	return f
}

// spreadSecrets marks each field that has a secret somewhere inside it.
func (b *builder) spreadSecrets() {
	for changed := true; changed; {
		changed = false
		for _, f := range slices.Backward(b.all) {
			inside := f.Entry != nil && f.Entry.holdsSecret || slices.ContainsFunc(f.Fields, (*Field).HoldsSecret)
			if !f.holdsSecret && (f.Secret || inside) {
				f.holdsSecret, changed = true, true
			}
		}
	}
}

// readRules notes what a control can show of the constraints.
func (f *Field) readRules(clauses []*tosca.Expr) {
	for _, rule := range tosca.Rules(clauses...) {
		switch {
		case !rule.OnValue():
		case rule.Length:
			f.limitLength(rule)
		case rule.Op == "matches":
			f.Patterns = append(f.Patterns, tosca.Format(rule.Operand))
		case rule.Op == "valid_values":
			values, _ := rule.Operand.([]any)
			f.limitChoices(values)
		case rule.Op == "equal":
			f.limitChoices([]any{rule.Operand})
		case strings.HasPrefix(rule.Op, "greater"):
			f.Min = tighter(f.Min, &Bound{f.cast(rule.Operand), rule.Op == "greater_than"}, 1)
		default:
			f.Max = tighter(f.Max, &Bound{f.cast(rule.Operand), rule.Op == "less_than"}, -1)
		}
	}
}

// cast gives v the field's type if it can have it, whatever the constraints say.
func (f *Field) cast(v any) any {
	typed, _ := f.typed(v)
	return typed
}

// tighter returns the bound that allows less: the greater one for a direction
// of 1, the lesser for -1.
func tighter(old, next *Bound, direction int) *Bound {
	if old == nil {
		return next
	}
	order, _ := tosca.Compare(next.Value, old.Value)
	if order*direction > 0 || order == 0 && next.Exclusive {
		return next
	}
	return old
}

func (f *Field) limitLength(rule tosca.Rule) {
	n, ok := rule.Operand.(int64)
	if !ok {
		return
	}
	switch rule.Op {
	case "greater_than":
		n++
	case "less_than":
		n--
	}
	exact := rule.Op == "equal"
	if (exact || strings.HasPrefix(rule.Op, "greater")) && (f.MinLength == nil || n > *f.MinLength) {
		f.MinLength = &n
	}
	if (exact || strings.HasPrefix(rule.Op, "less")) && (f.MaxLength == nil || n < *f.MaxLength) {
		f.MaxLength = &n
	}
}

// limitChoices offers those of the values that meet all the other constraints too.
func (f *Field) limitChoices(values []any) {
	if base := f.Schema.Base(); base == tosca.RangeBase || base >= tosca.ListBase {
		return
	}
	f.Choices = nil
	var fitting []any
	for _, v := range values {
		if typed, fits := f.typed(v); fits && typed != nil {
			fitting = append(fitting, typed)
		}
	}
	for _, v := range tosca.Distinct(fitting) {
		f.Choices = append(f.Choices, Choice{Value: v, Label: plainLabel(v)})
	}
	if f.Control == Switch && len(f.Choices) == 2 {
		f.Choices = nil
	}
	// Authors often put the default first; amounts are easier to find by size.
	if base := f.Schema.Base(); base == tosca.IntegerBase || base == tosca.FloatBase || base == tosca.ScalarBase {
		slices.SortStableFunc(f.Choices, func(a, b Choice) int {
			order, _ := tosca.Compare(a.Value, b.Value)
			return order
		})
	}
}

// hintChoices reads a list of values, or a map from values to their labels.
func (b *builder) hintChoices(f *Field, hint tosca.Metadata) {
	if !hint.Present() {
		return
	}
	var values []any
	for _, entry := range hint.List() {
		values = append(values, entry.Data())
	}
	for _, key := range hint.Keys() {
		values = append(values, key)
	}
	var choices []Choice
	var allowed []any
	for _, v := range values {
		typed, fits := f.typed(v)
		if !fits || f.Nested() || f.Control == Range {
			b.warn("%s does not allow the choice %q.", f.Name, tosca.Format(v))
			continue
		}
		choices = append(choices, Choice{Value: typed, Label: cmp.Or(hint.Get(tosca.Format(v)).Text(), plainLabel(typed))})
		allowed = append(allowed, typed)
	}
	if len(f.Choices) == 0 && len(choices) > 0 {
		// The default stays on offer, as it holds whenever nothing is given.
		if f.Default != nil && !slices.ContainsFunc(allowed, func(v any) bool { return tosca.Equal(v, f.Default) }) {
			f.Choices, allowed = []Choice{{f.Default, plainLabel(f.Default)}}, append(allowed, f.Default)
		}
		f.hinted = append(f.hinted, call("valid_values", call("value"), tosca.Const(allowed)))
	}
	unlabelled := f.Choices
	f.Choices = choices
	for _, choice := range unlabelled {
		if f.choice(choice.Value) < 0 {
			f.Choices = append(f.Choices, choice)
		}
	}
}

// hintPattern reads a pattern of the IM Dashboard. As in HTML, it holds for
// the whole text, unless that is empty.
func (b *builder) hintPattern(f *Field, pattern string) {
	if pattern == "" || f.Schema.Base() != tosca.StringBase {
		return
	}
	pattern = "^(?:" + pattern + ")$"
	if err := tosca.CheckPattern(pattern); err != nil {
		b.warn("The pattern of %s cannot be read: %v.", f.Name, err)
		return
	}
	f.hinted = append(f.hinted, call("matches", call("value"), tosca.Const(pattern)))
}

func call(name string, args ...*tosca.Expr) *tosca.Expr {
	return &tosca.Expr{Kind: tosca.Call, Func: name, Args: args}
}

// Controls returns the controls that a hint can ask for, the usual one first.
func (f *Field) Controls() []Control {
	switch {
	case f.Nested():
		return nil
	case len(f.Choices) > 0 && !f.Secret:
		return []Control{Select, Radio}
	case f.Schema.Base() == tosca.StringBase:
		return []Control{Text, LongText, Email, URL, File}
	}
	return nil
}

func (f *Field) chooseControl(asked Control) {
	if f.Control == Switch && len(f.Choices) == 0 && (f.editor || !f.Required && f.Default == nil || f.Computed) {
		// A switch cannot say "not set".
		f.Choices = []Choice{{true, plainLabel(true)}, {false, plainLabel(false)}}
	}
	controls := f.Controls()
	text, _ := f.Default.(string)
	switch {
	case slices.Contains(controls, asked):
		f.Control = asked
	case slices.Contains(controls, LongText) && (strings.Contains(text, "\n") || namesLongText(f.Name)):
		f.Control = LongText
	case slices.Contains(controls, Email) && slices.Contains(words(f.Name), "email") && !f.Secret:
		f.Control = Email
	case len(controls) > 0:
		f.Control = controls[0]
	case f.Secret && !f.Nested() && f.Control != File:
		f.Control = Text
	}
	inOneBox := f.Secret || f.Control == Select || f.Control == Radio
	if _, anyValue := f.kind.(untyped); inOneBox && !f.Nested() && !anyValue && f.Schema.Base() != tosca.RangeBase {
		f.kind = simple{}
	}
}
