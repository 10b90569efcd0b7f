package form

import (
	"fmt"
	"maps"
	"slices"

	"libretto/internal/fault"
	"libretto/internal/tosca"
)

// Check takes values as the API gets them: decoded JSON (with json.Number for
// exact integers) or typed values. It returns them typed, with the preset and
// the defaults filled in. An input that a condition hides has its default, or
// nil if it is required and has none.
//
// The error is a fault.Invalid with one field for each fault, named by its
// path, as in "disks.0.size".
func (f *Form) Check(values map[string]any, opts Options) (map[string]any, error) {
	c := newChecker(f)
	c.strict, c.previous = true, opts.Previous
	preset := f.Preset(opts.Preset)
	if preset == nil && opts.Preset != "" {
		return nil, fault.InField("preset", "There is no preset %q.", opts.Preset)
	}
	return c.result(c.run(values, preset))
}

// A checker holds values to a form. tosca.Convert judges types and
// constraints; the checker adds what only forms know of.
type checker struct {
	form *Form
	// strict refuses text in place of a number and the like, as the JSON Schema does.
	strict   bool
	previous map[string]any
	faults   []mistake
	faulty   map[string]bool
	hidden   map[string]bool
}

type mistake struct {
	at      path
	message string
}

func newChecker(f *Form) *checker {
	return &checker{form: f, faulty: map[string]bool{}, hidden: map[string]bool{}}
}

func (c *checker) result(values map[string]any) (map[string]any, error) {
	var fields fault.Fields
	for _, m := range c.faults {
		fields.Add(m.at.String(), "%s", m.message)
	}
	if err := fields.Err(); err != nil {
		return nil, err
	}
	return values, nil
}

// say notes a fault, unless that part has one already.
func (c *checker) say(at path, message string) {
	if key := at.key(); !c.faulty[key] {
		c.faulty[key] = true
		c.faults = append(c.faults, mistake{at, message})
	}
}

// fail notes a fault by the rest of a sentence about the part.
func (c *checker) fail(at path, demand string) {
	_, subject := c.find(at)
	c.say(at, subject+" "+demand+".")
}

func (c *checker) violated(at path, violations []tosca.Violation) {
	for _, v := range violations {
		f, _ := c.find(at.to(v.Path...))
		c.fail(at.to(v.Path...), f.demand(v, c.form.root))
	}
}

// find returns the field at a path, if there is one, and what to call it.
func (c *checker) find(at path) (f *Field, subject string) {
	f = c.form.root
	for _, part := range at {
		if f != nil {
			f = f.inside(part)
		}
		switch position, inList := part.(int); {
		case inList:
			subject = fmt.Sprintf("%s, entry %d,", trimComma(subject), position+1)
		case f == nil:
			subject = fmt.Sprintf("“%s”", part)
		case f.Label == "":
			subject = fmt.Sprintf("%s “%s”", subject, part)
		default:
			subject = f.Label
		}
	}
	return f, subject
}

func trimComma(text string) string {
	if n := len(text); n > 0 && text[n-1] == ',' {
		return text[:n-1]
	}
	return text
}

func (c *checker) run(given map[string]any, preset *Preset) map[string]any {
	if preset != nil {
		given = overlay(preset.Values, given)
	}
	root := c.form.root
	accepted, _ := root.kind.accept(c, root, nil, given).(map[string]any)

	// A clause may look at other inputs, so all get their types first.
	values := inputs{}
	for _, f := range root.Fields {
		if v, ok := accepted[f.Name]; ok {
			values[f.Name] = v
		} else if f.Default != nil && !root.editor {
			values[f.Name] = f.Default
		}
	}
	typed := map[string]any{}
	for _, f := range root.Fields {
		at := path{f.Name}
		v, ok := values[f.Name]
		switch {
		case f.When != nil && c.hidden[at.key()] && (ok || f.Needed()):
			typed[f.Name] = v
		case ok:
			v, violations := tosca.Convert(v, f.Schema, values)
			c.violated(at, violations)
			typed[f.Name] = withoutPending(v)
			if preset.Locks(f.Name) && !tosca.Equal(v, preset.Values[f.Name]) {
				c.fail(at, fmt.Sprintf("is set by “%s”, and cannot be changed", preset.Label))
			}
		case f.Needed():
			c.fail(at, "is required")
		}
	}
	c.rules(typed)
	c.sortFaults()
	if root.editor {
		return accepted
	}
	return typed
}

// sortFaults puts the faults in the order of the inputs, after those about unknown ones.
func (c *checker) sortFaults() {
	if len(c.faults) < 2 {
		return
	}
	place := make(map[any]int, len(c.form.Fields))
	for i, f := range c.form.Fields {
		place[f.Name] = i + 1
	}
	slices.SortStableFunc(c.faults, func(a, b mistake) int { return place[a.at[0]] - place[b.at[0]] })
}

// rules checks the rules across fields, but not those that rest on a field
// that is at fault or hidden, or compare one that was left empty.
func (c *checker) rules(values map[string]any) {
	scope := newScope(c.form.root, values)
	unusable := func(f *Field) bool { return c.faulty[path{f.Name}.key()] || !scope.applies(f) }
	for _, rule := range c.form.Rules {
		if slices.ContainsFunc(rule.Check.fields, unusable) || rule.When != nil && !rule.When.holds(scope) {
			continue
		}
		if !rule.Check.holds(scope) && !comparesNothing(rule.Check.expr, values) {
			c.say(path{rule.Field.Name}, rule.Message)
		}
	}
}

func comparesNothing(e *tosca.Expr, values map[string]any) bool {
	return e.Func != "equal" && slices.ContainsFunc(e.Args, func(arg *tosca.Expr) bool {
		name, isInput := arg.Input()
		return isInput && values[name] == nil
	})
}

// value checks one part. It reports false if there turns out to be no value.
func (c *checker) value(f *Field, at path, v any) (any, bool) {
	if _, isFunction := v.(tosca.Pending); isFunction && f.editor {
		return v, true
	}
	if f.Secret && v == Mask {
		kept := c.kept(at)
		if kept == nil {
			c.fail(at, "is masked; give its real value")
		}
		return kept, kept != nil
	}
	if v != "" {
		return f.kind.accept(c, f, at, v), true
	}
	isEntry := f.Name == ""
	switch {
	case f.editor && !isEntry && f.takesText():
		return v, true
	case f.takesText() && (isEntry || !f.Needed()):
		return f.kind.accept(c, f, at, v), true
	case f.Needed():
		c.fail(at, "is required")
	case c.strict:
		return f.kind.accept(c, f, at, v), true
	case f.Default != nil && !f.Secret:
		// Taking the default here would order something other than what was entered.
		c.fail(at, "cannot be empty; the usual value is "+f.Display(f.Default))
	}
	return nil, false
}

// kept returns the value that a part had before the change, or nil.
func (c *checker) kept(at path) any {
	keys := slices.Clone(at)
	for i, key := range keys {
		if position, ok := key.(int); ok {
			keys[i] = int64(position)
		}
	}
	v, _ := tosca.Dig(c.previous, keys...)
	return v
}

// withoutPending drops the defaults that only a plan can compute.
func withoutPending(v any) any {
	switch v := v.(type) {
	case []any:
		for _, entry := range v {
			withoutPending(entry)
		}
	case map[string]any:
		maps.DeleteFunc(v, func(_ string, entry any) bool {
			_, pending := withoutPending(entry).(tosca.Pending)
			return pending
		})
	}
	return v
}

// inputs lets a constraint look at other inputs.
type inputs map[string]any

func (in inputs) Input(name string) (any, error) {
	if v := in[name]; v != nil {
		return v, nil
	}
	return tosca.Pending{Reason: "it has no value yet"}, nil
}

func (inputs) Query(*tosca.Expr) (any, error) {
	return tosca.Pending{Reason: "it depends on the rest of the service"}, nil
}

// A scope lets conditions look at the fields of one group. To them a hidden
// field has no value, so what depends on it is hidden as well.
type scope struct {
	inputs
	group   *Field
	decided map[*Field]bool
}

func newScope(group *Field, values map[string]any) scope {
	return scope{values, group, map[*Field]bool{}}
}

func (s scope) applies(f *Field) bool {
	if f.When == nil {
		return true
	}
	if _, known := s.decided[f]; !known {
		s.decided[f] = f.When.holds(s)
	}
	return s.decided[f]
}

func (s scope) Input(name string) (any, error) {
	f := s.group.field(name)
	if !s.applies(f) {
		return nil, nil
	}
	if v := s.inputs[name]; v != nil {
		return f.cast(v), nil
	}
	return f.Default, nil
}
