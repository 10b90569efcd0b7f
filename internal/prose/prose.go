// Package prose fits words into the sentences of messages and pages.
package prose

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Capital starts a phrase with a capital letter.
func Capital(phrase string) string {
	if phrase == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(phrase)
	return string(unicode.ToUpper(first)) + phrase[size:]
}

// WithArticle puts "a" or "an" before a noun. A U counts as a consonant, as in "a User".
func WithArticle(noun string) string {
	if strings.IndexAny(noun, "AEIOaeio") == 0 {
		return "an " + noun
	}
	return "a " + noun
}

// IsLine reports whether a text is UTF-8 with no line break or other control character.
func IsLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

var instanceIndex = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\d+]`) })

// Counted numbers instances as people do: "site[0]" is "site 1".
func Counted(id string) string {
	return instanceIndex().ReplaceAllStringFunc(id, func(index string) string {
		n, _ := strconv.Atoi(strings.Trim(index, "[]"))
		return " " + strconv.Itoa(n+1)
	})
}

// Name words the id of a node: "edge_firewall[0]/vm" is "edge firewall 1 › vm".
func Name(id string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Counted(id), "_", " "), "/", " › ")
}

// Uncounted leaves out which instance an id is of: "site[0]" is "site".
func Uncounted(id string) string { return instanceIndex().ReplaceAllString(id, "") }
