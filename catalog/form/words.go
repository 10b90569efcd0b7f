package form

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"libretto/internal/prose"
	"libretto/internal/tosca"
)

// words splits a name such as dbRootPwd or db_root_pwd into lower-case words.
func words(name string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
}

// Label turns a name into a label: num_cpus becomes "Number of CPUs".
func Label(name string) string {
	parts := words(name)
	if len(parts) == 0 {
		return name
	}
	for i, word := range parts {
		parts[i] = spelled(word)
		if word == "num" && i < len(parts)-1 {
			parts[i] = "number of"
		}
	}
	return prose.Capital(strings.Join(parts, " "))
}

func spelled(word string) string {
	switch word {
	case "api", "ca", "cidr", "cpu", "cri", "csi", "dbms", "dns", "fe", "fqdn", "gpu", "ha", "http", "https", "id", "ip", "jwt",
		"ldap", "nfs", "oidc", "os", "pvc", "ram", "smtp", "sql", "ssh", "ssl", "tcp", "tls", "ttl", "udp", "ui", "uri",
		"url", "uuid", "vip", "vlan", "vm", "vnc", "vnf", "vo", "vpn", "wn":
		return strings.ToUpper(word)
	case "cpus", "gpus", "ids", "ips", "urls", "vms", "vos":
		return strings.ToUpper(word[:len(word)-1]) + "s"
	case "db":
		return "database"
	case "mem":
		return "memory"
	case "num":
		return "number"
	case "pwd", "passwd":
		return "password"
	}
	return word
}

// namesLongText reports whether a name stands for text of many lines.
func namesLongText(name string) bool {
	whole := strings.Join(words(name), "")
	return slices.ContainsFunc([]string{"privatekey", "publickey", "sshkey", "certificate", "script", "userdata"},
		func(end string) bool { return strings.HasSuffix(whole, end) })
}

func plainLabel(v any) string {
	switch v {
	case true:
		return "Yes"
	case false:
		return "No"
	case "":
		return "None"
	}
	return tosca.Format(v)
}

// alternatives joins words with commas and "or".
func alternatives(words []string) string { return joined(words, "or") }

func joined(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Bounds words the least and greatest value, as in "between 2 GB and 64 GB".
// It is empty for a field that has neither.
func (f *Field) Bounds() string {
	if f.Min != nil && f.Max != nil && !f.Min.Exclusive && !f.Max.Exclusive {
		return "between " + tosca.Format(f.Min.Value) + " and " + tosca.Format(f.Max.Value)
	}
	var parts []string
	add := func(b *Bound, inclusive, exclusive string) {
		if b != nil && b.Exclusive {
			parts = append(parts, exclusive+tosca.Format(b.Value))
		} else if b != nil {
			parts = append(parts, inclusive+tosca.Format(b.Value))
		}
	}
	add(f.Min, "at least ", "more than ")
	add(f.Max, "at most ", "less than ")
	return strings.Join(parts, " and ")
}

// Length words the least and greatest length, as in "at least 8 characters".
// It is empty for a field that has neither.
func (f *Field) Length() string {
	one, many := "character", "characters"
	if f.Control == Range {
		return ""
	} else if f.Nested() {
		one, many = "entry", "entries"
	} else if f.Schema.Base() == tosca.BytesBase {
		one, many = "byte", "bytes"
	}
	switch least, most := f.MinLength, f.MaxLength; {
	case least != nil && most != nil && *least == *most:
		return "exactly " + counted(*least, one, many)
	case least != nil && most != nil:
		return fmt.Sprintf("between %d and %d %s", *least, *most, many)
	case least != nil:
		return "at least " + counted(*least, one, many)
	case most != nil:
		return "at most " + counted(*most, one, many)
	}
	return ""
}

// mostListed is the number of choices that a message names.
const mostListed = 12

// demand words a violation as the rest of a sentence about the field.
func (f *Field) demand(v tosca.Violation, inputs *Field) string {
	if f == nil || v.Clause == nil {
		return strings.NewReplacer("must be a map of fields", "must be an object", "must be a map", "must be an object").Replace(v.Message)
	}
	switch rule := tosca.Rules(v.Clause)[0]; {
	case !rule.OnValue():
		return cmp.Or(f.comparison(v.Clause, inputs), v.Message)
	case rule.Length && rule.Op != "valid_values" && f.Length() != "":
		return "must have " + f.Length()
	case rule.Length:
	case rule.Op == "matches":
		return cmp.Or(f.patternDemand(tosca.Format(rule.Operand)), v.Message)
	case f.holdsSecret && (rule.Op == "valid_values" || rule.Op == "equal"):
		return "is not one of the allowed values"
	case len(f.Choices) > mostListed:
		return "must be one of the values on offer"
	case len(f.Choices) > 0:
		labels := make([]string, len(f.Choices))
		for i, choice := range f.Choices {
			labels[i] = choice.Label
			if value := tosca.Format(choice.Value); !strings.EqualFold(value, choice.Label) && value != "" {
				labels[i] += " (" + value + ")"
			}
		}
		return "must be " + alternatives(labels)
	case rule.Op != "valid_values" && rule.Op != "equal":
		return "must be " + f.Bounds()
	}
	return v.Message
}

// comparison words a clause that compares the value with another input, or
// one of its parts with another. It returns "" for any other clause.
func (f *Field) comparison(clause *tosca.Expr, inputs *Field) string {
	relation := map[string]string{
		"equal": "the same as", "greater_than": "more than", "greater_or_equal": "at least",
		"less_than": "less than", "less_or_equal": "at most",
	}[clause.Func]
	if relation == "" || len(clause.Args) != 2 {
		return ""
	}
	name := func(e *tosca.Expr) string {
		among := map[string]*Field{"value": f, "get_input": inputs}[e.Func]
		if among != nil && len(e.Args) == 1 {
			if other := among.field(tosca.Format(e.Args[0].Value)); other != nil {
				return other.Label
			}
		}
		return tosca.Format(e.Value)
	}
	left, right := clause.Args[0], name(clause.Args[1])
	switch {
	case right == "":
		return ""
	case left.Func == "value" && len(left.Args) == 0:
		return "must be " + relation + " " + right
	case name(left) != "":
		return "needs " + name(left) + " to be " + relation + " " + right
	}
	return ""
}

// Display returns a value of the field on one line, for people, with its
// secrets masked.
func (f *Field) Display(v any) string {
	if f == nil {
		return tosca.Format(v)
	}
	if f.Secret && v != nil {
		return Mask
	}
	if len(f.Choices) > 0 {
		// A stored value has lost its type.
		if i := f.choice(f.cast(v)); i >= 0 {
			return f.Choices[i].Label
		}
	}
	var parts []string
	for _, line := range f.parts(v) {
		text := line.field.Display(line.value)
		if line.field.Nested() {
			text = "(" + text + ")"
		}
		if f.Control != List {
			text = line.label + ": " + text
		}
		parts = append(parts, text)
	}
	switch {
	case v == nil:
		return "Not set"
	case f.Nested():
		return cmp.Or(strings.Join(parts, ", "), "None")
	case f.Control == Range:
		if both, _ := tosca.Plain(v).([]any); len(both) == 2 {
			return strings.Replace(fmt.Sprint(both[0], " to ", both[1]), "to "+unbounded, "or more", 1)
		}
	case f.Schema.Base() == tosca.BytesBase:
		data, _ := f.cast(v).([]byte)
		return "A file of " + counted(int64(len(data)), "byte", "bytes")
	}
	return plainLabel(v)
}

// A Line is one labelled value of a summary. A value with parts has Lines in
// place of Text.
type Line struct {
	Label string
	Text  string
	Lines []Line
}

// Summary returns the values in the form's order and words, with secrets
// masked, and without the fields that a condition hides.
func (f *Form) Summary(values map[string]any) []Line {
	var lines []Line
	scope := newScope(f.root, values)
	for _, field := range f.Fields {
		if v := values[field.Name]; v != nil && scope.applies(field) {
			lines = append(lines, field.line(field.Label, v))
		}
	}
	return lines
}

func (f *Field) line(label string, v any) Line {
	parts := f.parts(v)
	if f.Secret || len(parts) == 0 || f.Control == List && !f.Entry.Nested() {
		return Line{Label: label, Text: f.Display(v)}
	}
	line := Line{Label: label}
	for _, part := range parts {
		line.Lines = append(line.Lines, part.field.line(part.label, part.value))
	}
	return line
}

type part struct {
	label string
	field *Field
	value any
}

// parts returns what is inside a list, a map or a group, in order.
func (f *Field) parts(v any) []part {
	var parts []part
	entries, _ := v.([]any)
	values, _ := v.(map[string]any)
	switch f.Control {
	case List:
		for i, entry := range entries {
			parts = append(parts, part{fmt.Sprint(i + 1), f.Entry, entry})
		}
	case Map:
		for _, key := range slices.Sorted(maps.Keys(values)) {
			parts = append(parts, part{key, f.Entry, values[key]})
		}
	case Group:
		for _, inner := range f.Fields {
			if value := values[inner.Name]; value != nil {
				parts = append(parts, part{inner.Label, inner, value})
			}
		}
	}
	return parts
}
