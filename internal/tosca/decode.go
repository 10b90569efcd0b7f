package tosca

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"gopkg.in/yaml.v3"
)

// DecodeYAML returns the root of each of the first two documents that are not
// empty. TOSCA is YAML 1.2, of which the parser lacks two things: the directive
// "%YAML 1.2", and JSON's escape "\/". Both are read through stand-ins of the
// same length, so that every position holds for the source as it is.
func DecodeYAML(source []byte) ([]*yaml.Node, error) {
	readable, escape := forParser(source)
	roots, err := decodeAll(bytes.NewReader(readable))
	if escape != nil {
		for _, root := range roots {
			escape.undo(root)
		}
	}
	return roots, err
}

// A standIn is an escape that the source does not use, with the character that it means.
type standIn struct{ written, meant string }

func forParser(source []byte) ([]byte, *standIn) {
	if at := bytes.Index(source, []byte("%YAML 1.2")); at >= 0 && !bytes.Contains(source[:at], []byte("tosca_definitions_version")) {
		source = bytes.Replace(source, []byte("%YAML 1.2"), []byte("%YAML 1.1"), 1)
	}
	if !bytes.Contains(source, []byte(`\/`)) {
		return source, nil
	}
	for _, s := range []standIn{{`\e`, "\x1b"}, {`\a`, "\a"}, {`\v`, "\v"}, {`\f`, "\f"}} {
		if !bytes.Contains(source, []byte(s.written)) {
			// An escaped backslash is passed over, as a slash after it is plain.
			return []byte(strings.NewReplacer(`\\`, `\\`, `\/`, s.written).Replace(string(source))), &s
		}
	}
	return source, nil
}

func (s *standIn) undo(n *yaml.Node) {
	if n.Style&yaml.DoubleQuotedStyle != 0 {
		n.Value = strings.ReplaceAll(n.Value, s.meant, "/")
	} else {
		n.Value = strings.ReplaceAll(n.Value, s.written, `\/`)
	}
	for _, child := range n.Content {
		s.undo(child)
	}
}

func decodeAll(r io.Reader) (roots []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(r)
	for len(roots) < 2 {
		var n yaml.Node
		if err := decoder.Decode(&n); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(n.Content) == 1 && n.Content[0].Tag != "!!null" {
			roots = append(roots, n.Content[0])
		}
	}
	return roots, nil
}
