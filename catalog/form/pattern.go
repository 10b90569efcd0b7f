package form

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// patternDemand words a pattern for people who cannot read one: by the
// characters that it allows, or else by an example. It returns "" if neither works.
func (f *Field) patternDemand(pattern string) string {
	if demand := characterDemand(pattern); demand != "" {
		return demand
	}
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return ""
	}
	for _, example := range f.examples(pattern) {
		if example != "" && expression.MatchString(example) {
			return "must be written like " + example
		}
	}
	return ""
}

// examples are the field's own, and then those of the usual formats whose mark the pattern has.
func (f *Field) examples(pattern string) []string {
	all := []string{f.Placeholder}
	if f.Secret {
		return all
	}
	if text, _ := f.Default.(string); !strings.Contains(text, "\n") {
		all = append(all, text)
	}
	for _, format := range []struct{ mark, example string }{
		{"@", "name@example.org"}, {"://", "https://example.org"},
		{`\.`, "www.example.org"}, {`\.`, "192.0.2.1"}, {`\.`, "192.0.2.0/24"},
	} {
		if strings.Contains(pattern, format.mark) {
			all = append(all, format.example)
		}
	}
	return all
}

// characterDemand words a pattern that is one run of characters, perhaps after a first one.
func characterDemand(pattern string) string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	parts := sequence(tree)
	last := len(parts) - 1
	if last < 2 || last > 3 || parts[0].Op != syntax.OpBeginText || parts[last].Op != syntax.OpEndText {
		return ""
	}
	run := runDemand(parts[last-1])
	switch first := parts[1]; {
	case run == "":
		return ""
	case last == 2:
		return "must have " + run
	case first.Op == syntax.OpLiteral && len(first.Rune) == 1 && first.Flags&syntax.FoldCase == 0:
		return fmt.Sprintf("must start with “%s”, and then have %s", string(first.Rune), run)
	case first.Op == syntax.OpCharClass:
		if one, _ := characters(first.Rune); len(one) > 0 {
			return "must start with " + alternatives(one) + ", and then have " + run
		}
	}
	return ""
}

// sequence returns the parts that follow each other in an expression, whatever the brackets.
func sequence(e *syntax.Regexp) []*syntax.Regexp {
	if e.Op != syntax.OpConcat && e.Op != syntax.OpCapture {
		return []*syntax.Regexp{e}
	}
	var parts []*syntax.Regexp
	for _, sub := range e.Sub {
		parts = append(parts, sequence(sub)...)
	}
	return parts
}

// runDemand words a repeated class of characters, as in "only digits".
func runDemand(e *syntax.Regexp) string {
	repeats := e.Op == syntax.OpStar || e.Op == syntax.OpPlus || e.Op == syntax.OpRepeat
	if !repeats || e.Sub[0].Op != syntax.OpCharClass {
		return ""
	}
	allowed := "no spaces"
	if e.Sub[0].String() != `[^\t\n\f\r ]` {
		_, many := characters(e.Sub[0].Rune)
		if len(many) == 0 {
			return ""
		}
		allowed = "only " + joined(many, "and")
	}
	switch {
	case e.Op != syntax.OpRepeat:
		return allowed
	case e.Min == e.Max:
		return fmt.Sprintf("exactly %s, with %s", counted(int64(e.Min), "character", "characters"), allowed)
	case e.Max < 0:
		return fmt.Sprintf("at least %s, with %s", counted(int64(e.Min), "character", "characters"), allowed)
	}
	return fmt.Sprintf("between %d and %d characters, with %s", e.Min, e.Max, allowed)
}

// mostSigns is the number of single characters that a message names.
const mostSigns = 8

// characters names what is in a class, which is pairs of first and last
// characters: as one of them, and as many. It names nothing for a class that is too odd.
func characters(class []rune) (one, many []string) {
	var members []rune
	for pair := range slices.Chunk(class, 2) {
		if pair[1] > unicode.MaxASCII {
			return nil, nil
		}
		for r := pair[0]; r <= pair[1]; r++ {
			members = append(members, r)
		}
	}
	const lower, upper = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for _, set := range []struct{ members, one, many string }{
		{lower + upper, "a letter", "letters"}, {lower, "a lower-case letter", "lower-case letters"},
		{upper, "a capital letter", "capital letters"}, {"0123456789", "a digit", "digits"},
		{" ", "a space", "spaces"}, {"-", "a hyphen", "hyphens"}, {"_", "an underscore", "underscores"},
		{".", "a dot", "dots"}, {"/", "a slash", "slashes"},
	} {
		rest := slices.DeleteFunc(slices.Clone(members), func(r rune) bool { return strings.ContainsRune(set.members, r) })
		if len(members)-len(rest) == len(set.members) {
			members, one, many = rest, append(one, set.one), append(many, set.many)
		}
	}
	if len(members) > mostSigns || slices.ContainsFunc(members, unicode.IsControl) {
		return nil, nil
	}
	for _, r := range members {
		sign := "“" + string(r) + "”"
		one, many = append(one, sign), append(many, sign)
	}
	return one, many
}
