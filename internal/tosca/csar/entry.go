package csar

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// findEntry returns the template that TOSCA.meta names, or else the one at the root.
func findEntry(files map[string][]byte) (string, error) {
	m, err := readMeta(files)
	if err != nil {
		return "", err
	}
	if named := m.get(keyEntry); named.value != "" {
		entry, ok := locate(files, named.value)
		if !ok {
			return "", fmt.Errorf("%s:%d: %s names %q, which is not in the archive", m.path, named.line, keyEntry, named.value)
		}
		return entry, nil
	}

	// Inputs and type files often lie beside the template, which is then the one with a topology.
	candidates := rootFiles(files)
	candidates = prefer(files, candidates, "tosca_definitions_version")
	candidates = prefer(files, candidates, "service_template", "topology_template")
	switch len(candidates) {
	case 0:
		return "", errors.New("the archive has no template at its root; put one .yaml file there, or name one as " +
			keyEntry + " in " + metaName)
	case 1:
		return candidates[0], nil
	}
	return "", fmt.Errorf("both %s and %s could be the archive's template; name one as %s in %s",
		candidates[0], candidates[1], keyEntry, metaName)
}

// IsYAML reports whether a file is named as templates are.
func IsYAML(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".yaml" || ext == ".yml"
}

func rootFiles(files map[string][]byte) []string {
	var names []string
	for name := range files {
		if IsYAML(name) && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// prefer narrows names to the files with one of the top-level keys, if any has one.
func prefer(files map[string][]byte, names []string, keys ...string) []string {
	having := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return topLevel(files[name], key) != nil })
	})
	if len(having) == 0 {
		return names
	}
	return having
}

// topLevel returns the line that starts with key. It does not parse, since a
// template with a syntax error must still be found, so that it can be corrected.
func topLevel(data []byte, key string) []byte {
	prefix := []byte(key + ":")
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if bytes.HasPrefix(line, prefix) {
			return line
		}
	}
	return nil
}

func isSimpleProfile(template []byte) bool {
	return bytes.Contains(topLevel(template, "tosca_definitions_version"), []byte("_1_"))
}

// Deviation is a way in which an archive that opens breaks the specification.
type Deviation struct {
	File    string
	Line    int
	Message string
}

// Deviations lists what Read forgave in a bundle that came from an archive:
// warnings by default, errors for a strict check.
func Deviations(b tosca.Bundle) []Deviation {
	m, err := readMeta(b.Files)
	if err != nil {
		return []Deviation{{b.Entry, 1, err.Error()}}
	}
	var found []Deviation
	if m.get(keyEntry).value == "" {
		if templates := prefer(b.Files, rootFiles(b.Files), "tosca_definitions_version"); len(templates) > 1 {
			found = append(found, Deviation{b.Entry, 1, fmt.Sprintf(
				"the archive has %d TOSCA files at its root; name one as %s in %s", len(templates), keyEntry, metaName)})
		}
	}
	if m.path == "" {
		entry := b.Files[b.Entry]
		named := bytes.Contains(entry, []byte("template_name")) && bytes.Contains(entry, []byte("template_version"))
		if isSimpleProfile(entry) && !named {
			found = append(found, Deviation{b.Entry, 1, "without " + metaName + ", the metadata must give template_name and template_version"})
		}
		return found
	}
	report := func(line int, format string, args ...any) {
		found = append(found, Deviation{m.path, max(line, 1), fmt.Sprintf(format, args...)})
	}
	for _, line := range m.malformed {
		report(line, `this line is not of the form "key: value"`)
	}
	seen := map[string]bool{}
	for _, p := range m.pairs {
		if seen[p.key] {
			report(p.line, "%s is given twice; the first counts", p.key)
		}
		seen[p.key] = true
	}
	required := []string{keyVersion, keyCreatedBy}
	if strings.HasPrefix(m.get(keyVersion).value, "1.") {
		required = append(required, keyMetaVersion, keyEntry)
	}
	for _, key := range required {
		if m.get(key).value == "" {
			report(1, "%s is missing", key)
		}
	}
	if v := m.get(keyVersion); !slices.Contains([]string{"", "1.0", "1.1", "2.0"}, v.value) {
		report(v.line, "%s is %q; it must be 2.0, or 1.1 for the Simple Profile", keyVersion, v.value)
	}
	others := m.get(keyOthers)
	for _, written := range splitNames(others.value) {
		if _, ok := locate(b.Files, written); !ok {
			report(others.line, "%s names %q, which is not in the archive", keyOthers, written)
		}
	}
	return found
}
