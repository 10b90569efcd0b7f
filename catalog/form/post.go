package form

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"

	"libretto/internal/tosca"
)

// A post is what a browser sent.
type post struct {
	values url.Values
	files  map[string][]byte
	depth  int
}

// get returns the last value of a name, since a switch follows the hidden
// control that speaks for it while it is off.
func (p *post) get(name string) (string, bool) {
	values := p.values[name]
	if len(values) == 0 {
		return "", false
	}
	return values[len(values)-1], true
}

func (p *post) read(s *Slot, name string) {
	s.Name = name
	if s.Locked || p.depth > tosca.MaxNesting {
		return
	}
	if function, posted := p.get(name + PartFunction); posted && s.editor {
		if s.Function = function; function != "" {
			s.Slots = nil
			return
		}
	}
	p.depth++
	s.kind.read(s, p)
	p.depth--
}

// lineEnds undoes what browsers and editors do to line ends.
func lineEnds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// text reads a control that holds text, with its companions.
func (p *post) text(s *Slot) {
	text, posted := p.get(s.Name)
	text = lineEnds(text)
	if file := p.files[s.Name+PartFile]; len(file) > 0 && s.Schema.Base() == tosca.BytesBase {
		text, posted = base64.StdEncoding.EncodeToString(file), true
	} else if len(file) > 0 {
		text, posted = lineEnds(string(bytes.TrimPrefix(file, []byte("\uFEFF")))), true
	}
	if extra, ok := p.get(s.Name + PartExtra); ok {
		s.Extra = extra
	}
	switch token, carried := p.get(s.Name + partKept); {
	case s.conceals() && text != "":
		s.held = s.kind.entered(&Slot{Field: s.Field, Text: text})
	case s.conceals() && carried:
		s.state.open(s, token)
	case posted && !s.conceals() && text != lineEnds(s.Text):
		s.Text, s.held = text, nil
	}
}

// keptDefault is the token of a secret that has its default.
const keptDefault = "default"

// seal returns what lets a later post keep a slot's secret.
func (s *State) seal(slot *Slot) string {
	if slot.held == nil {
		return ""
	}
	if slot.KeptDefault() {
		return keptDefault
	}
	plain, err := json.Marshal(tosca.Plain(slot.held))
	if err != nil {
		return ""
	}
	const block = 64 // hides the secret's length
	plain = append(plain, bytes.Repeat([]byte{' '}, block-len(plain)%block)...)
	return base64.RawURLEncoding.EncodeToString(s.opts.Keeper.Seal(plain, "form "+s.opts.Owner))
}

// open gives a slot the secret that seal made a token of. A token that does
// not open changes nothing.
func (s *State) open(slot *Slot, token string) {
	switch token {
	case "":
		slot.held = nil
		return
	case keptDefault:
		slot.held = slot.Default
		return
	}
	sealed, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || s.opts.Keeper == nil {
		return
	}
	plain, err := s.opts.Keeper.Open(sealed, "form "+s.opts.Owner)
	if err != nil {
		return
	}
	decoder := json.NewDecoder(bytes.NewReader(plain))
	decoder.UseNumber()
	var v any
	if decoder.Decode(&v) == nil {
		slot.held = v
	}
}
