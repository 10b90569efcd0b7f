package form

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"libretto/internal/tosca"
)

// simple is a value that one control holds as text.
type simple struct{}

func (simple) show(s *Slot, v any) {
	if v == nil && s.Control == Switch {
		v = false
	}
	if typed := s.cast(v); s.Schema.Base() == tosca.BooleanBase {
		v = typed
	}
	s.Text = tosca.Format(v)
}

func (simple) read(s *Slot, p *post) { p.text(s) }

func (simple) entered(s *Slot) any { return s.Text }

func (simple) accept(c *checker, f *Field, at path, v any) any {
	if text, ok := v.(string); ok && len(text) > MaxText*4/3+4 || ok && f.takesText() && len(text) > MaxText {
		c.fail(at, fmt.Sprintf("is larger than the limit of %d MiB", MaxText>>20))
		return v
	} else if ok && (!utf8.ValidString(text) || strings.ContainsRune(text, 0)) {
		c.fail(at, "must be text in UTF-8")
		return v
	}
	typed, violations := tosca.Convert(v, f.Schema, nil)
	if want := jsonTypes(f); c.strict && want != nil && !slices.Contains(want, jsonType(v)) {
		if len(violations) == 0 || violations[0].Clause != nil {
			c.fail(at, fmt.Sprintf("must be a JSON %s, not a %s", want[0], jsonType(v)))
		}
	}
	if !finite(typed) {
		c.fail(at, "must be a finite number")
	}
	if len(violations) == 0 && len(f.hinted) > 0 && (typed != "" || len(f.Choices) > 0) {
		_, violations = tosca.Convert(typed, &tosca.Schema{Type: f.Schema.Type, Validation: f.hinted}, nil)
	}
	c.violated(at, violations)
	return typed
}

func finite(v any) bool {
	if scalar, ok := v.(tosca.Scalar); ok {
		v = scalar.Quantity
	}
	number, ok := v.(float64)
	return !ok || !math.IsInf(number, 0) && !math.IsNaN(number)
}

// quantity is a number beside a choice of units.
type quantity struct{ simple }

func (quantity) show(s *Slot, v any) {
	s.Text = tosca.Format(v)
	if scalar, ok := s.cast(v).(tosca.Scalar); ok {
		s.Text, s.Extra = tosca.Format(scalar.Number), scalar.Unit
		return
	}
	usual := []any{s.Default}
	for _, bound := range []*Bound{s.Max, s.Min} {
		if bound != nil {
			usual = append(usual, bound.Value)
		}
	}
	for _, unit := range []string{"GB", "s", "GHz", "Mbps", s.Schema.Type.Units.Canonical} {
		usual = append(usual, s.cast("1 "+unit))
	}
	for _, v := range usual {
		// "At least 0 MB" says nothing about the usual unit.
		if scalar, ok := v.(tosca.Scalar); ok && tosca.Format(scalar.Number) != "0" {
			s.Extra = cmp.Or(s.Extra, scalar.Unit)
		}
	}
}

func (quantity) entered(s *Slot) any {
	text := strings.TrimSpace(s.Text)
	// People also type the unit into the box, which then wins.
	if _, err := s.Schema.Type.Units.Parse(text); err == nil || text == "" {
		return text
	}
	return text + " " + s.Extra
}

// moment is a date and time. The browser's picker knows no zones, so it is
// used for times in UTC, and any other stays text as it was written.
type moment struct{ simple }

const utc = "Z"

func (moment) show(s *Slot, v any) {
	s.Text = tosca.Format(v)
	if t, err := time.Parse(time.RFC3339, s.Text); s.Text == "" || err == nil && t.Year() > 0 && t.UTC().Format(time.RFC3339) == s.Text {
		s.Text, s.Extra = strings.TrimSuffix(s.Text, utc), utc
	}
}

func (moment) entered(s *Slot) any {
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, s.Text); err == nil && s.Extra == utc {
			return t.Format(time.RFC3339Nano)
		}
	}
	return s.Text
}

// span is a range of whole numbers. An empty upper end means no limit.
type span struct{ simple }

const unbounded = "UNBOUNDED"

func (span) show(s *Slot, v any) {
	s.Text = tosca.Format(v)
	if ends, ok := tosca.Plain(v).([]any); ok && len(ends) == 2 {
		s.Text, s.Extra = tosca.Format(ends[0]), strings.TrimPrefix(tosca.Format(ends[1]), unbounded)
	}
}

func (span) entered(s *Slot) any {
	low, high := strings.TrimSpace(s.Text), strings.TrimSpace(s.Extra)
	if s.Secret {
		return parseUntyped(low)
	}
	if low == "" && high == "" {
		return ""
	}
	return []any{low, cmp.Or(high, unbounded)}
}

// ends is the range of the 2.0 Simple Profile, which is a list of two numbers.
type ends struct{ span }

func (k ends) entered(s *Slot) any {
	v := k.span.entered(s)
	if both, ok := v.([]any); ok {
		both[1] = strings.TrimSpace(s.Extra)
	}
	return v
}

func (ends) accept(c *checker, f *Field, at path, v any) any { return list{}.accept(c, f, at, v) }

func (ends) describe(g *generator, f *Field, schema object) { list{}.describe(g, f, schema) }

// untyped is a value of no stated type. What is JSON is read as JSON, and all
// else stays text.
type untyped struct{ simple }

func (untyped) show(s *Slot, v any) {
	text, isText := v.(string)
	if _, staysText := parseUntyped(text).(string); v == nil || isText && staysText && !json.Valid([]byte(text)) {
		s.Text = text
		return
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(tosca.Plain(s.cast(v))) == nil {
		s.Text = strings.TrimSpace(out.String())
	}
}

func (untyped) entered(s *Slot) any { return parseUntyped(s.Text) }

func parseUntyped(text string) any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var v any
	if !json.Valid([]byte(text)) || decoder.Decode(&v) != nil || v == nil {
		return text
	}
	// A number that would not be written back the same way, such as 1.10, is
	// more likely a version.
	if number, ok := v.(json.Number); ok {
		typed, _ := tosca.Convert(number, nil, nil)
		if written, err := json.Marshal(typed); err != nil || string(written) != string(number) {
			return text
		}
	}
	return v
}
