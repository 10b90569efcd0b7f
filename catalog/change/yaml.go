package change

import (
	"reflect"

	"gopkg.in/yaml.v3"

	"libretto/internal/tosca"
)

// SameYAML reports whether two nodes hold the same data, whatever their style,
// comments and anchors. Either may be nil.
func SameYAML(a, b *yaml.Node) bool {
	return reflect.DeepEqual(tosca.Metadata{YAML: a}.Data(), tosca.Metadata{YAML: b}.Data())
}

func under(n *yaml.Node, key string) *yaml.Node { return tosca.Metadata{YAML: n}.Get(key).YAML }
