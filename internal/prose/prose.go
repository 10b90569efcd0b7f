// Package prose fits words into the sentences of messages and pages.
package prose

import (
	"strings"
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
