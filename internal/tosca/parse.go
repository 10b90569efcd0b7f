package tosca

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"
)

// A document is the YAML of one file, known to be within the limits.
type document struct {
	root     *yaml.Node // nil when it cannot be used
	problems []Problem  // without File
}

// ParseData reads YAML or JSON, such as a file of inputs, as data for Convert.
// An empty file gives nil.
func ParseData(name string, source []byte) (any, error) {
	if json.Valid(source) { // whose surrogate pairs YAML lacks
		decoder := json.NewDecoder(bytes.NewReader(source))
		decoder.UseNumber()
		var data any
		err := decoder.Decode(&data)
		return data, err
	}
	doc := parse(source)
	for _, p := range doc.problems {
		if p.File = name; p.Severity == Error {
			return nil, errors.New(p.String())
		}
	}
	return toData(doc.root, writtenValue), nil
}

func parse(source []byte) *document {
	doc := &document{}
	if len(source) > MaxFileSize {
		doc.fail(CodeLimit, &yaml.Node{}, "the file is larger than the limit of %d MiB", MaxFileSize>>20)
		return doc
	}
	roots, err := DecodeYAML(source)
	switch {
	case err != nil:
		doc.problems = append(doc.problems, syntaxProblem(source, err))
		return doc
	case len(roots) == 0:
		roots = append(roots, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1, Column: 1})
	case len(roots) > 1:
		doc.fail(CodeSyntax, roots[1], "a second YAML document starts here; a TOSCA file holds one")
	}
	s := scanner{document: doc}
	if s.scan(roots[0], 1, false); !s.stopped {
		doc.root = roots[0]
	}
	return doc
}

func (d *document) fail(code Code, at *yaml.Node, format string, args ...any) {
	if len(d.problems) < MaxProblems {
		d.problems = append(d.problems, problemAt(Error, code, at, fmt.Sprintf(format, args...)))
	}
}

func problemAt(severity Severity, code Code, at *yaml.Node, message string) Problem {
	return Problem{Severity: severity, Code: code, Line: max(at.Line, 1), Column: max(at.Column, 1), Message: message}
}

// A scanner finds what YAML parsers let through: repeated keys, and aliases
// that never end or explode. After it, the tree can be walked without care.
type scanner struct {
	*document
	anchors  map[*yaml.Node]extent // only those that have ended
	expanded int
	stopped  bool
}

type extent struct{ values, height int }

func (s *scanner) stop(code Code, at *yaml.Node, format string, args ...any) extent {
	if !s.stopped {
		s.problems = nil
		s.fail(code, at, format, args...)
	}
	s.stopped = true
	return extent{}
}

func (s *scanner) scan(n *yaml.Node, depth int, metadata bool) extent {
	size := extent{values: 1}
	if n.Kind == yaml.AliasNode {
		var ended bool
		if size, ended = s.anchors[n.Alias]; !ended {
			return s.stop(CodeCycle, n, "the alias *%s is inside the value that it stands for", n.Value)
		}
		if s.expanded += size.values; s.expanded > MaxAliasValues {
			return s.stop(CodeLimit, n, "aliases expand to more than the limit of %d values", MaxAliasValues)
		}
	} else {
		size.values += len(n.Value) / 64 // long text costs more wherever it is used
	}
	if depth+size.height > MaxNesting {
		return s.stop(CodeLimit, n, "maps and lists are nested deeper than the limit of %d levels", MaxNesting)
	}
	isMap := n.Kind == yaml.MappingNode
	for i, child := range n.Content {
		inner := s.scan(child, depth+1, isMap && i%2 == 1 && n.Content[i-1].Value == "metadata")
		if s.stopped {
			return extent{}
		}
		size = extent{size.values + inner.values, max(size.height, inner.height+1)}
	}
	if isMap {
		s.checkKeys(n, metadata)
	}
	if n.Anchor != "" {
		if s.anchors == nil {
			s.anchors = map[*yaml.Node]extent{}
		}
		s.anchors[n] = size
	}
	return size
}

func (s *scanner) checkKeys(n *yaml.Node, metadata bool) {
	var seen map[string]*yaml.Node
	if len(n.Content) > 2*smallTable {
		seen = make(map[string]*yaml.Node, len(n.Content)/2)
	}
	for i := 0; i < len(n.Content); i += 2 {
		key := deref(n.Content[i])
		if isMerge(key) {
			s.checkMerge(n.Content[i+1])
			continue
		}
		if key.Kind != yaml.ScalarNode {
			continue
		}
		first := seen[key.Value]
		for j := 0; seen == nil && first == nil && j < i; j += 2 {
			if earlier := deref(n.Content[j]); earlier.Value == key.Value && earlier.Kind == yaml.ScalarNode {
				first = earlier
			}
		}
		switch {
		case first != nil:
			s.fail(CodeDuplicate, n.Content[i], "the key %q is given twice; it is first on line %d", key.Value, first.Line)
			if last := &s.problems[len(s.problems)-1]; metadata && last.Line == n.Content[i].Line {
				last.Severity = Warning // metadata has no bearing on what a template means
			}
		case seen != nil:
			seen[key.Value] = key
		}
	}
}

func (s *scanner) checkMerge(value *yaml.Node) {
	sources := []*yaml.Node{value}
	if isList(value) {
		sources = deref(value).Content
	}
	for _, source := range sources {
		if !isMap(source) {
			s.fail(CodeSyntax, source, "only a map can be merged with <<")
		}
	}
}
