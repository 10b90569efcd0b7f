package heat

import (
	"slices"
	"strconv"
	"strings"
)

// A layout says where the templates of a group's members go.
type layout bool

const (
	inParts   layout = false // each in a file of its own
	inOneFile layout = true  // as text, in an OS::Heat::Stack
)

// A writer writes YAML that means the same to Heat, which reads YAML 1.1, as to
// a reader of 1.2. The library's encoder alone would take the whole time that
// a translation may have.
type writer struct {
	text   []byte
	layout layout
}

func (t *template) write(l layout) []byte {
	w := &writer{text: make([]byte, 0, 1024+256*len(t.resources)), layout: l}
	w.add("heat_template_version: \"2018-08-31\"\n")
	if t.description != "" {
		w.entry(0, "description", t.description)
	}
	if len(t.parameters) > 0 {
		w.add("\nparameters:\n")
	}
	for _, p := range t.parameters {
		w.entry(1, p.name, obj("type", p.kind, "description", nonZero(p.description), "default", p.preset,
			"hidden", nonZero(p.hidden), "constraints", some(p.constraints)))
	}
	if len(t.resources) > 0 {
		w.add("\nresources:\n")
	}
	for _, r := range t.resources {
		var after []any
		for _, other := range r.after {
			after = append(after, other.name)
		}
		w.entry(1, r.name, obj("type", r.kind, "condition", nonZero(r.condition), "depends_on", some(after), "properties", some(r.properties)))
	}
	if len(t.outputs) > 0 {
		w.add("\noutputs:\n")
	}
	for _, o := range t.outputs {
		w.entry(1, o.name, append(obj("description", nonZero(o.description)), field{"value", o.value}))
	}
	return w.text
}

// nonZero returns nil for a zero value, so that obj leaves it out.
func nonZero[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

func (w *writer) add(text string) { w.text = append(w.text, text...) }

func (w *writer) indent(depth int) {
	for range depth {
		w.add("  ")
	}
}

func (w *writer) entry(depth int, key string, v any) {
	w.indent(depth)
	w.string(key)
	w.add(":")
	w.block(depth+1, v)
}

// block writes what follows a key's colon or a list's dash, to the end of its last line.
func (w *writer) block(depth int, v any) {
	switch v := v.(type) {
	case nested:
		w.block(depth, w.definition(v))
		return
	case object:
		if len(v) > 0 {
			w.add("\n")
			for _, f := range v {
				w.entry(depth, f.key, f.value)
			}
			return
		}
	case []any:
		if slices.ContainsFunc(v, isCompound) {
			w.add("\n")
			for _, entry := range v {
				w.item(depth, entry)
			}
			return
		}
	case string:
		if fitsLiteral(v) {
			w.literal(depth, v)
			return
		}
	}
	w.add(" ")
	w.flow(v)
	w.add("\n")
}

func (w *writer) item(depth int, v any) {
	w.indent(depth)
	o, isObject := v.(object)
	if !isObject {
		w.add("-")
		w.block(depth+1, v)
		return
	}
	if !slices.ContainsFunc(o, func(f field) bool { return isCompound(f.value) }) {
		w.add("- ")
		w.flow(o)
		w.add("\n")
		return
	}
	w.add("- ")
	w.string(o[0].key)
	w.add(":")
	w.block(depth+2, o[0].value)
	for _, f := range o[1:] {
		w.entry(depth+1, f.key, f.value)
	}
}

func isCompound(v any) bool {
	switch v.(type) {
	case object, []any:
		return true
	}
	return false
}

func (w *writer) definition(n nested) object {
	if w.layout == inParts {
		return obj("type", n.template.file, "properties", some(n.values))
	}
	return obj("type", "OS::Heat::Stack", "properties",
		obj("parameters", some(n.values), "template", string(n.template.write(inOneFile))))
}

func (w *writer) flow(v any) {
	switch v := v.(type) {
	case nil:
		w.add("null")
	case string:
		w.string(v)
	case bool:
		w.text = strconv.AppendBool(w.text, v)
	case int64:
		w.text = strconv.AppendInt(w.text, v, 10)
	case float64:
		text := strconv.FormatFloat(v, 'f', -1, 64)
		if w.add(text); !strings.Contains(text, ".") {
			w.add(".0")
		}
	case *resource:
		w.flow(object{{"get_resource", v.name}})
	case *parameter:
		w.flow(object{{"get_param", v.name}})
	case nameOf:
		w.string(v.name)
	case memberOutput:
		if w.layout == inOneFile {
			w.add("outputs, ") // where an OS::Heat::Stack has them
		}
		w.string(string(v))
	case attribute:
		w.flow(call("get_attr", append([]any{v.of.name}, v.path...)...))
	case []any:
		w.add("[")
		for i, entry := range v {
			w.separate(i)
			w.flow(entry)
		}
		w.add("]")
	case object:
		w.add("{")
		for i, f := range v {
			w.separate(i)
			w.string(f.key)
			w.add(": ")
			w.flow(f.value)
		}
		w.add("}")
	default:
		panic("heat: a value of an unknown type is in a template")
	}
}

func (w *writer) separate(i int) {
	if i > 0 {
		w.add(", ")
	}
}

// string quotes all that is not a simple word. Go's escapes are YAML's too.
func (w *writer) string(s string) {
	if isWord(s) {
		w.add(s)
	} else {
		w.text = strconv.AppendQuote(w.text, s)
	}
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isNameRune(r rune) bool { return isLetter(r) || '0' <= r && r <= '9' || r == '_' || r == '-' }

func isWord(s string) bool {
	if s == "" || !isLetter(rune(s[0])) {
		return false
	}
	for _, r := range s {
		if !isNameRune(r) && r != '.' && r != '/' {
			return false
		}
	}
	return len(s) > len("false") ||
		!slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(s))
}

// fitsLiteral reports whether text is whole lines that a "|" block keeps exactly.
func fitsLiteral(s string) bool {
	return strings.HasSuffix(s, "\n") && !strings.HasSuffix(s, "\n\n") && s[0] > ' ' &&
		strings.ToValidUTF8(s, "") == s &&
		!strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsPrint(r) })
}

func (w *writer) literal(depth int, s string) {
	w.add(" |\n")
	for line := range strings.Lines(s) {
		if line != "\n" {
			w.indent(depth)
		}
		w.add(line)
	}
}
