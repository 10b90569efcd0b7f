package designer

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"libretto/internal/auth"
	"libretto/internal/fault"
)

var seeds = flag.Uint64("seeds", 8, "how many random sessions the tests of undo try")

// randomOp returns an operation whose values name the node that they are meant for.
func randomOp(r *rand.Rand, s *site, serial int) string {
	names := s.now().Template.Nodes.Names()
	if len(names) == 0 || r.IntN(6) == 0 {
		return fmt.Sprintf(`{"op":"add_node","type":"tosca.nodes.Compute","name":"n%d"}`, serial)
	}
	node, other, key := names[r.IntN(len(names))], names[r.IntN(len(names))], fmt.Sprint("k", r.IntN(3))
	switch r.IntN(8) {
	case 0:
		return fmt.Sprintf(`{"op":"delete_node","node":%q}`, node)
	case 1:
		return fmt.Sprintf(`{"op":"connect","node":%q,"target":%q,"requirement":"dependency"}`, node, other)
	case 2:
		return fmt.Sprintf(`{"op":"reorder","kind":"node","name":%q,"before":%q}`, node, other)
	case 3:
		return fmt.Sprintf(`{"op":"unset","kind":"node","name":%q,"path":["metadata",%q]}`, node, key)
	case 4:
		return fmt.Sprintf(`{"op":"disconnect","node":%q,"requirement":"dependency"}`, node)
	}
	return fmt.Sprintf(`{"op":"set","kind":"node","name":%q,"path":["metadata",%q],"value":"%d of %s"}`, node, key, serial, node)
}

func TestUndoingInOrderRestoresEveryByte(t *testing.T) {
	for seed := range *seeds {
		r, s := rand.New(rand.NewPCG(seed, 1)), newSite(t, strings.TrimSpace(shop))
		var authors []auth.Actor
		texts := []string{s.text()}
		for serial := range 25 {
			author := []auth.Actor{s.ann, s.bob}[r.IntN(2)]
			if s.try(author, randomOp(r, s, serial)) == nil && s.text() != texts[len(texts)-1] {
				authors, texts = append(authors, author), append(texts, s.text())
			}
		}
		for i, author := range slices.Backward(authors) {
			s.do(author, undo)
			s.want(texts[i])
		}
		for i, author := range authors {
			s.do(author, redo)
			s.want(texts[i+1])
		}
	}
}

func TestUndoingOutOfOrderMixesUpNoNodes(t *testing.T) {
	for seed := range *seeds {
		text := shop
		if seed%2 == 1 {
			text = strings.TrimSpace(replaced(shop, "  - host", "- host"))
		}
		r, s := rand.New(rand.NewPCG(seed, 2)), newSite(t, text)
		for serial := range 80 {
			before := s.text()
			op := []string{undo, undo, redo, randomOp(r, s, serial), randomOp(r, s, serial), randomOp(r, s, serial)}[r.IntN(6)]
			if err := s.try([]auth.Actor{s.ann, s.bob}[r.IntN(2)], op); err != nil && !fault.Is(err, fault.Invalid) {
				t.Fatalf("seed %d: %s: %v", seed, op, err)
			}
			for name, n := range s.now().Template.Nodes.All() {
				intact := n.Type != nil
				for _, key := range n.Metadata.Keys() {
					intact = intact && strings.HasSuffix(n.Metadata.Get(key).Text(), " of "+name)
				}
				if !intact {
					t.Fatalf("seed %d: %s damaged %s, from\n%s\nto\n%s", seed, op, name, before, s.text())
				}
			}
		}
	}
}
