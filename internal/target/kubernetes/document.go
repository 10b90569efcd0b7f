package kubernetes

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"libretto/internal/plan"
)

// document writes manifests as kubectl reads them. The library's encoder alone would take longer
// than a whole translation may.
func document(manifests []fields) []byte {
	text := make([]byte, 0, 600*len(manifests))
	for _, manifest := range manifests {
		text = append(text, "---\n"...)
		if kindOf(manifest) == kindSecret && slices.Contains(slices.Collect(maps.Values(find(manifest, "data"))), any(plan.Mask)) {
			text = append(text, "# Replace each "+plan.Mask+" by its value in Base64.\n"...)
		}
		text = appendFields(text, manifest, 0, false)
	}
	return text
}

// keyRank puts first what says what a thing is.
func keyRank(key string) int {
	switch key {
	case "apiVersion":
		return 0
	case "kind":
		return 1
	case "metadata", "name":
		return 2
	case "namespace", "image":
		return 3
	}
	return 4
}

// appendFields writes a field a line. With begun, the first goes on a line that a dash has begun.
func appendFields(text []byte, f fields, depth int, begun bool) []byte {
	var room [16]string
	keys := slices.AppendSeq(room[:0], maps.Keys(f))
	slices.SortFunc(keys, func(a, b string) int {
		if order := keyRank(a) - keyRank(b); order != 0 {
			return order
		}
		return strings.Compare(a, b)
	})
	for i, key := range keys {
		if i > 0 || !begun {
			text = appendIndent(text, depth)
		}
		text = appendValue(append(appendText(text, key), ':'), f[key], depth+1)
	}
	return text
}

func appendIndent(text []byte, depth int) []byte {
	for range depth {
		text = append(text, "  "...)
	}
	return text
}

// appendValue writes what follows a colon or a dash, to the end of its last line.
func appendValue(text []byte, v any, depth int) []byte {
	switch v := v.(type) {
	case fields:
		if len(v) == 0 {
			return append(text, " {}\n"...)
		}
		return appendFields(append(text, '\n'), v, depth, false)
	case []any:
		if len(v) == 0 {
			return append(text, " []\n"...)
		}
		text = append(text, '\n')
		for _, entry := range v {
			text = append(appendIndent(text, depth), '-')
			if object, _ := entry.(fields); len(object) > 0 {
				text = appendFields(append(text, ' '), object, depth+1, true)
			} else {
				text = appendValue(text, entry, depth+1)
			}
		}
		return text
	case string:
		text = appendText(append(text, ' '), v)
	case int64:
		text = strconv.AppendInt(append(text, ' '), v, 10)
	case float64:
		text = strconv.AppendFloat(append(text, ' '), v, 'f', -1, 64)
	case bool:
		text = strconv.AppendBool(append(text, ' '), v)
	default:
		text = append(text, " null"...)
	}
	return append(text, '\n')
}

// appendText quotes all but simple words, as kubectl reads YAML 1.1, where "no" and "1:20" are not text.
func appendText(text []byte, s string) []byte {
	isLetter := func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
	plain := s != "" && (isLetter(rune(s[0])) || s[0] == '/') && !strings.HasSuffix(s, ":") && !strings.ContainsFunc(s, func(r rune) bool {
		return !isLetter(r) && (r < '-' || r > ':') && r != '_' // from - to : are also ./ and the digits
	})
	if plain && len(s) <= len("false") {
		plain = !slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(s))
	}
	if plain {
		return append(text, s...)
	}
	return strconv.AppendQuote(text, strings.ToValidUTF8(s, "\uFFFD"))
}
