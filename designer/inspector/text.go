package inspector

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"libretto/internal/tosca"
)

var inBraces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{([^{}\s]+)\}`) })

// parseText turns text with names in braces, as in "http://{web.address}:{port}",
// into the call that puts it together.
func (v *Value) parseText(text string) (any, error) {
	var parts []any
	start := 0
	for _, at := range inBraces().FindAllStringSubmatchIndex(text, -1) {
		s, err := v.source(text[at[2]:at[3]])
		if err != nil {
			return nil, err
		}
		parts = append(parts, text[start:at[0]], s.call(v.draft.Dialect, v.self))
		start = at[1]
	}
	if parts == nil {
		return text, nil
	}
	parts = slices.DeleteFunc(append(parts, text[start:]), func(part any) bool { return part == "" })
	return object{"$concat": parts}, nil
}

// source finds what a name in braces stands for. The value's own node goes by its name, by SELF,
// or by none if no input is called so.
func (v *Value) source(name string) (source, error) {
	names := []string{name}
	if v.self != nil {
		names = append(names, v.self.Name+"."+strings.TrimPrefix(name, tosca.Self+"."))
	}
	for _, wanted := range names {
		for s := range v.draft.sources(v.self) {
			switch {
			case s.label() != wanted:
			case v.is(s):
				return s, invalid("{%s} is this very value, which cannot be made from itself.", name)
			default:
				return s, nil
			}
		}
	}
	return source{}, invalid("There is no input, attribute or property with a value that is called {%s}.", name)
}

// A Call is a function as the inspector shows it.
type Call struct {
	Function string // such as get_input
	Label    string
	Input    string // the input that it fetches, if it is that simple
	// Text is the call with names in braces, if it can be written so.
	Text string
}

// Describe words the function that a slot holds.
func Describe(function string) Call {
	var v any
	_ = json.Unmarshal([]byte(function), &v) // what is not JSON is shown as nothing
	return describe(v)
}

func describe(v any) Call {
	var c Call
	var args []any
	entries, _ := v.(object)
	for name, arg := range entries {
		c.Function = strings.TrimPrefix(name, "$")
		if args, _ = arg.([]any); args == nil {
			args = []any{arg}
		}
	}
	var labels, texts []string
	for _, arg := range args {
		if inner := describe(arg); arg != "CAPABILITY" {
			labels, texts = append(labels, inner.Label), append(texts, inner.Text)
		}
	}
	switch c.Function {
	case "":
		c.Label, c.Text = tosca.Format(v), tosca.Format(v)
	case "get_input", "get_property", "get_attribute":
		c.Label = strings.Join(labels, ".")
		c.Text = "{" + c.Label + "}"
		if c.Function == "get_input" && len(labels) > 0 {
			c.Input = labels[0]
		}
	case "concat":
		c.Text = strings.Join(texts, "")
		c.Label = c.Text
	default:
		c.Label = c.Function + "(" + strings.Join(labels, ", ") + ")"
		c.Text = "{" + c.Label + "}"
	}
	return c
}
