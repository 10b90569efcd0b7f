package family

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"libretto/catalog"
	"libretto/internal/splice"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

// obstacle says why one template cannot serve for both m and other, or returns "".
func (m *member) obstacle(other *member) string {
	if was, is := other.Template.Dialect, m.Template.Dialect; was != is {
		return fmt.Sprintf("It is written in %s, and %s in %s.", is, other.Item.Slug, was)
	}
	for _, p := range m.parts {
		twin := other.byID[p.partID]
		if twin == nil {
			if why := p.whyNotOptional(other); why != "" {
				return fmt.Sprintf("It has %s, which %s lacks. %s", p.partID, other.Item.Slug, why)
			}
		} else if why := p.differs(twin); why != "" {
			return fmt.Sprintf("It differs from %s in %s.", other.Item.Slug, why)
		}
	}
	for _, p := range other.parts {
		if m.byID[p.partID] == nil {
			if why := p.whyNotOptional(m); why != "" {
				return fmt.Sprintf("It lacks %s, which %s has. %s", p.partID, other.Item.Slug, why)
			}
		}
	}
	if path := m.differingFile(other); path != "" {
		return fmt.Sprintf("Its file %s differs from that of %s.", path, other.Item.Slug)
	}
	return ""
}

// whyNotOptional says why a part cannot be switched off for a member that lacks it, or returns "".
func (p *part) whyNotOptional(lacking *member) string {
	switch p.section {
	case nodeSection:
		if p.owner.Template.Dialect != tosca.V20 {
			return "Only TOSCA 2.0 can make a node optional: convert these templates, or merge those with the same nodes."
		}
	case requirementSection:
		if lacking.hasNode(p.name) && (p.target == "" || lacking.hasNode(p.target)) {
			return "A connection can be optional only together with one of its nodes."
		}
	case "groups", "policies", "workflows", "substitution_mappings":
		return "An input cannot switch that on and off."
	}
	return ""
}

// differs names a difference between two parts that no input can express, or returns "".
func (p *part) differs(twin *part) string {
	if where := p.frameDifference(twin); where != "" {
		return where + ", which an input cannot set"
	}
	for _, s := range slices.Concat(p.slots, twin.slots) {
		own, theirs := p.slot(s.key()), twin.slot(s.key())
		if !canShare(own, theirs, twin.owner) || !canShare(theirs, own, p.owner) {
			return fmt.Sprintf("how %s of %s is computed", s.path[len(s.path)-1], p.partID)
		}
	}
	return ""
}

// canShare reports whether a member can live with what s holds, where it has own. Either may be nil.
func canShare(s, own *slot, m *member) bool {
	if !s.isFunction() {
		return true
	}
	if own.isFunction() {
		return splice.Equal(s.yaml, own.yaml)
	}
	input, isInput := s.value.Input()
	return isInput && !m.hasInput(input)
}

// files returns the paths of the files, other than the template, that decide what a member does.
func (m *member) files() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Bundle.Files)), func(path string) bool {
		return path == m.Bundle.Entry || csar.IsMeta(path) || path == catalog.IconPath(m.Bundle, m.Template)
	})
}

func (m *member) differingFile(other *member) string {
	for _, path := range m.files() {
		if theirs, shared := other.Bundle.Files[path]; shared && !bytes.Equal(theirs, m.Bundle.Files[path]) {
			return path
		}
	}
	return ""
}

// kind is equal for members that have the same obstacles with any other.
func (m *member) kind() string {
	var text strings.Builder
	fmt.Fprintln(&text, m.Template.Dialect)
	for _, p := range m.parts {
		fmt.Fprintf(&text, "%#v %q", p.partID, p.frame)
		for _, s := range p.slots {
			if s.isFunction() {
				fmt.Fprintln(&text, s.path, s.value)
			}
		}
	}
	for _, path := range m.files() {
		fmt.Fprintf(&text, "%q %x\n", path, sha256.Sum256(m.Bundle.Files[path]))
	}
	return text.String()
}

// compatible returns as many members as it can that one template can serve,
// and for each of the others the reason why not.
func compatible(members []*member) (fit []*member, unfit map[*member]string) {
	var kinds [][]*member
	at := map[string]int{}
	for _, m := range members {
		kind := m.kind()
		if _, known := at[kind]; !known {
			at[kind], kinds = len(kinds), append(kinds, nil)
		}
		kinds[at[kind]] = append(kinds[at[kind]], m)
	}
	slices.SortStableFunc(kinds, func(a, b []*member) int { return cmp.Compare(len(b), len(a)) })

	// The commonest kind may be the one that goes with no other, so several get to lead.
	const leaders = 8
	for i := 0; i < min(len(kinds), leaders) && len(fit) < len(members); i++ {
		taken, refused := gather(slices.Concat(kinds[i:i+1], kinds[:i], kinds[i+1:]))
		if len(taken) > len(fit) {
			fit, unfit = taken, refused
		}
	}
	return fit, unfit
}

// gather takes each kind that has no obstacle with those taken before it.
func gather(kinds [][]*member) (fit []*member, unfit map[*member]string) {
	unfit = map[*member]string{}
	var taken []*member // one of each kind
	for _, kind := range kinds {
		reason := ""
		for i := 0; i < len(taken) && reason == ""; i++ {
			reason = kind[0].obstacle(taken[i])
		}
		if reason == "" {
			taken, fit = append(taken, kind[0]), append(fit, kind...)
			continue
		}
		for _, m := range kind {
			unfit[m] = reason
		}
	}
	return fit, unfit
}
