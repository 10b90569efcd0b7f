package csar

import (
	"fmt"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

const (
	metaFolder = "TOSCA-Metadata"
	metaName   = "TOSCA.meta"

	keyMetaVersion = "TOSCA-Meta-File-Version"
	keyVersion     = "CSAR-Version"
	keyCreatedBy   = "Created-By"
	keyEntry       = "Entry-Definitions"
	keyOthers      = "Other-Definitions"
)

// meta is the first block of a TOSCA.meta file, the one about the archive itself.
type meta struct {
	path      string
	pairs     []pair
	malformed []int // lines that are no pair
}

// pair is a key and its value, with the lines that they take.
type pair struct {
	key, value     string
	line, lastLine int
}

// IsMeta reports whether a file of a bundle is its TOSCA.meta.
func IsMeta(name string) bool {
	return strings.EqualFold(name, metaName) || strings.EqualFold(name, metaFolder+"/"+metaName)
}

// readMeta returns a meta with no path when there is none.
func readMeta(files map[string][]byte) (meta, error) {
	var paths []string
	for name := range files {
		if IsMeta(name) {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	switch len(paths) {
	case 0:
		return meta{}, nil
	case 1:
		return parseMeta(paths[0], string(files[paths[0]])), nil
	}
	return meta{}, fmt.Errorf("the archive has both %s and %s; it may have only one", paths[0], paths[1])
}

func parseMeta(path, text string) meta {
	m := meta{path: path}
	var value strings.Builder // of the last pair, which more lines may continue
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		trimmed := strings.TrimSpace(line)
		key, rest, isPair := strings.Cut(trimmed, ":")
		switch {
		case trimmed == "" && len(m.pairs) > 0:
			return m
		case trimmed == "" || trimmed[0] == '#':
		case (line[0] == ' ' || line[0] == '\t') && len(m.pairs) > 0:
			value.WriteString(" " + trimmed)
			last := &m.pairs[len(m.pairs)-1]
			last.value, last.lastLine = strings.TrimSpace(value.String()), number
		case isPair:
			value.Reset()
			value.WriteString(strings.TrimSpace(rest))
			m.pairs = append(m.pairs, pair{strings.TrimSpace(key), value.String(), number, number})
		default:
			m.malformed = append(m.malformed, number)
		}
	}
	return m
}

// get returns the zero pair for a key that is not there.
func (m meta) get(key string) pair {
	for _, p := range m.pairs {
		if strings.EqualFold(p.key, key) {
			return p
		}
	}
	return pair{}
}

// OtherDefinitions returns the files that the bundle's TOSCA.meta offers as
// substitutions for nodes of its entry, as far as the bundle has them.
func OtherDefinitions(b tosca.Bundle) []string {
	m, err := readMeta(b.Files)
	if err != nil {
		return nil
	}
	var names []string
	for _, written := range splitNames(m.get(keyOthers).value) {
		if name, ok := locate(b.Files, written); ok {
			names = append(names, name)
		}
	}
	return names
}

// splitNames splits at blanks, except between double quotes.
func splitNames(list string) []string {
	var names []string
	for i, part := range strings.Split(list, `"`) {
		if quoted := i%2 == 1; quoted {
			names = append(names, part)
		} else {
			names = append(names, strings.Fields(part)...)
		}
	}
	return names
}

// locate finds a file that TOSCA.meta names, from the root of the archive.
func locate(files map[string][]byte, written string) (string, bool) {
	for _, spelling := range []string{written, strings.TrimPrefix(strings.Trim(written, `"`), "/")} {
		if name, err := CleanPath(spelling); err == nil {
			if _, ok := files[name]; ok {
				return name, true
			}
		}
	}
	return "", false
}
