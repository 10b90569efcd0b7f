// Package shape reduces a template to its structure, without its values, so
// that near-identical templates can be found without reading them again.
package shape

import (
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strconv"

	"libretto/internal/tosca"
)

// Near is the similarity from which two templates count as near-identical.
const Near = 0.6

// A Shape is the sorted set of a template's hashed traits. Shapes are stored,
// so a change to Of needs a migration that computes them again.
type Shape []uint32

// Of returns the shape of a valid template. Most traits leave out the names of
// nodes, so that a copy with its nodes renamed is still found.
func Of(t *tosca.Template) Shape {
	var traits Shape
	seen := map[string]int{}
	add := func(trait string) {
		seen[trait]++
		hash := fnv.New32a()
		hash.Write([]byte(trait + "#" + strconv.Itoa(seen[trait])))
		traits = append(traits, hash.Sum32())
	}
	for name, node := range t.Nodes.All() {
		kind := node.Type.ID
		add("node " + kind)
		add("node " + kind) // a type counts for twice as much as a name
		add("name " + name + " " + kind)
		for _, r := range node.Requirements {
			target := "inventory"
			if r.Target != nil {
				target = r.Target.Type.ID
			}
			add("link " + kind + " " + r.Name + " " + target)
		}
		for _, property := range node.Properties.Names() {
			add("property " + kind + " " + property)
		}
		for capability, assigned := range node.Capabilities.All() {
			for _, property := range assigned.Properties.Names() {
				add("property " + kind + " " + capability + " " + property)
			}
		}
		for _, face := range node.Interfaces.Values() {
			for _, operation := range face.Operations.Values() {
				if does := operation.Implementation; does != nil && does.Primary != nil {
					add("runs " + kind + " " + does.Primary.Location)
				}
			}
		}
	}
	for _, name := range t.Inputs.Names() {
		add("input " + name)
	}
	for _, policy := range t.Policies.Values() {
		add("policy " + policy.Type.ID)
	}
	slices.Sort(traits)
	return slices.Compact(traits)
}

// Similarity is the part of their traits that two shapes share, from 0 to 1.
func Similarity(a, b Shape) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return ratio(shared, a, b)
}

func ratio(shared int, a, b Shape) float64 {
	return float64(shared) / float64(max(len(a)+len(b)-shared, 1))
}

// Bytes returns the form in which a shape is stored.
func (s Shape) Bytes() []byte {
	data := make([]byte, 0, 4*len(s))
	for _, trait := range s {
		data = binary.BigEndian.AppendUint32(data, trait)
	}
	return data
}

// Parse reverses Bytes.
func Parse(data []byte) Shape {
	s := make(Shape, len(data)/4)
	for i := range s {
		s[i] = binary.BigEndian.Uint32(data[4*i:])
	}
	return s
}
