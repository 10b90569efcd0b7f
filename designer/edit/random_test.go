package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"libretto/internal/corpus"
	"libretto/internal/splice"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
	"libretto/internal/tosca/local"
)

var rounds = flag.Int("rounds", 1, "how many seeds the tests of random operations try on each file")

// trial is a random operation with what must hold after it.
type trial struct {
	op Op
	// touches names the nodes whose data may change. With "*", those that refer to the first may too.
	touches []string
	holds   func(after *tosca.Template, out Outcome) bool
	// mayFail lists the codes of errors that the operation may rightly bring about.
	mayFail []tosca.Code
}

func pick[T any](r *rand.Rand, list []T) (item T) {
	if len(list) == 0 {
		return item
	}
	return list[r.IntN(len(list))]
}

func randomTrial(r *rand.Rand, t *tosca.Template) trial {
	n, other := pick(r, t.Nodes.Values()), pick(r, t.Nodes.Values())
	fresh := fmt.Sprintf("%s%d", pick(r, []string{"n", "größe ", "a.b-", "0"}), r.IntN(1e6))
	if n == nil || n.Type == nil {
		typ := pick(r, t.Types(tosca.NodeType))
		return trial{op: Op{Op: AddNode, Type: typ.Name, Name: fresh}, mayFail: []tosca.Code{tosca.CodeMissingValue, tosca.CodeFunction, tosca.CodeUnknownName, tosca.CodeDuplicate},
			holds: func(after *tosca.Template, _ Outcome) bool { return after.Nodes.Get(fresh).Type.ID == typ.Type.ID }}
	}
	name, scope := n.Name, scopeThis
	property := pick(r, n.Type.Properties.Names())
	targets := func(t *tosca.Template) (all []string) {
		for _, r := range t.Nodes.Get(name).Requirements {
			if r.Target != nil {
				all = append(all, r.Target.Name)
			}
		}
		return all
	}
	lookups := []tosca.Code{tosca.CodeFunction, tosca.CodeUnknownName, tosca.CodeCount, tosca.CodeMissingValue, tosca.CodeMapping}
	switch r.IntN(12) {
	case 0:
		return trial{op: Op{Op: RenameNode, Node: name, To: fresh}, touches: []string{name, "*"},
			holds: func(after *tosca.Template, _ Outcome) bool {
				return !after.Nodes.Has(name) && after.Nodes.Has(fresh) && len(after.References) == len(t.References) &&
					len(after.Problems) == len(t.Problems)
			}}
	case 1:
		return trial{op: Op{Op: DeleteNode, Node: name}, touches: []string{name, "*"}, mayFail: append(lookups, tosca.CodeMissingKey, tosca.CodeShape),
			holds: func(after *tosca.Template, _ Outcome) bool {
				return after.Nodes.Len() == t.Nodes.Len()-1 && !slices.ContainsFunc(after.Errors(), func(p tosca.Problem) bool {
					return strings.Contains(p.Message, fmt.Sprintf("%q", name)) && !slices.ContainsFunc(t.Problems, func(old tosca.Problem) bool { return old.Message == p.Message })
				})
			}}
	case 2, 3:
		text := pick(r, []string{"x", "007", "no", "$x", "", "a: b, c", "two\nlines\n", "1.10", "é #"})
		value, _ := json.Marshal(text)
		return trial{op: Op{Op: SetProperty, Node: name, Property: property, Value: value, Scope: scope}, touches: []string{name},
			mayFail: []tosca.Code{tosca.CodeValue, tosca.CodeConstraint, tosca.CodeShape, tosca.CodeMisplaced, tosca.CodeFunction, tosca.CodeRefinement},
			holds: func(after *tosca.Template, _ Outcome) bool {
				if def := n.Type.Properties.Get(property); def.Base() == tosca.StringBase && len(def.Clauses()) == 0 && def.Value == nil {
					got, _ := after.Nodes.Get(name).Property(property).Constant()
					return got == text
				}
				return splice.Get(after.Nodes.Get(name).YAML, "properties", property) != nil
			}}
	case 4:
		property = pick(r, n.Properties.Names())
		return trial{op: Op{Op: UnsetProperty, Node: name, Property: property, Scope: scope}, touches: []string{name}, mayFail: lookups,
			holds: func(after *tosca.Template, _ Outcome) bool {
				return splice.Get(after.Nodes.Get(name).YAML, "properties", property) == nil
			}}
	case 5:
		return trial{op: Op{Op: PropertyToInput, Node: name, Property: property, Name: fresh, Scope: scope}, touches: []string{name},
			holds: func(after *tosca.Template, _ Outcome) bool {
				input, _ := after.Nodes.Get(name).Property(property).Input()
				was, _ := n.Property(property).Constant()
				is, _ := after.Inputs.Get(fresh).Default.Constant()
				return input == fresh && (!t.Valid() || tosca.Format(was) == tosca.Format(is))
			}}
	case 6:
		return trial{op: Op{Op: Connect, Node: name, Target: other.Name}, touches: []string{name}, mayFail: lookups,
			holds: func(after *tosca.Template, _ Outcome) bool {
				return slices.Contains(targets(after), other.Name) && len(targets(after)) == len(targets(t))+1
			}}
	case 7:
		target := pick(r, targets(t))
		return trial{op: Op{Op: Disconnect, Node: name, Target: target}, touches: []string{name}, mayFail: lookups,
			holds: func(after *tosca.Template, _ Outcome) bool { return !slices.Contains(targets(after), target) }}
	case 8:
		return trial{op: Op{Op: Nest, Node: name, Host: other.Name}, touches: []string{name}, mayFail: lookups,
			holds: func(after *tosca.Template, _ Outcome) bool {
				return after.Nodes.Get(name).Host().Target.Name == other.Name
			}}
	case 9:
		return trial{op: Op{Op: Duplicate, Node: name}, holds: func(after *tosca.Template, out Outcome) bool {
			twin := after.Nodes.Get(out.Created[0])
			return twin.Type.ID == n.Type.ID && twin.Properties.Len() == n.Properties.Len() && len(twin.Requirements) == len(n.Requirements)
		}}
	case 10:
		input := pick(r, t.Inputs.Names())
		return trial{op: Op{Op: Rename, Kind: KindInput, Name: input, To: fresh}, touches: t.Nodes.Names(),
			holds: func(after *tosca.Template, _ Outcome) bool {
				return after.Inputs.Has(fresh) && len(after.References) == len(t.References) && len(after.Problems) == len(t.Problems)
			}}
	}
	return trial{op: Op{Op: Reorder, Kind: KindNode, Name: name, Before: other.Name}, mayFail: []tosca.Code{tosca.CodeCount, tosca.CodeCycle},
		holds: func(after *tosca.Template, _ Outcome) bool {
			names := after.Nodes.Names()
			return n == other || names[slices.Index(names, name)+1] == other.Name
		}}
}

// verify checks what must hold for every operation.
func (c trial) verify(before, after *tosca.Template, out Outcome) error {
	if Unreadable(after) {
		return fmt.Errorf("the text broke: %v", after.Problems)
	}
	if !c.holds(after, out) {
		return fmt.Errorf("the model is not as the operation says: %v", after.Errors())
	}
	for _, p := range after.Errors() {
		if before.Valid() && !slices.Contains(c.mayFail, p.Code) {
			return fmt.Errorf("a new error (%s): %v", p.Code, p)
		}
	}
	for name, n := range before.Nodes.All() {
		if slices.Contains(c.touches, name) || slices.Contains(c.touches, "*") && mentions(n, c.touches[0]) {
			continue
		}
		if kept := after.Nodes.Get(name); kept == nil || !splice.Equal(n.YAML, kept.YAML) {
			return fmt.Errorf("the node %s changed too", name)
		}
	}
	for key, section := range splice.Entries(before.Root) {
		if !isTopology(key) && key != "metadata" && key != "dsl_definitions" && strings.HasPrefix(c.op.Op, "set") && !splice.Equal(section, splice.Get(after.Root, key)) {
			return fmt.Errorf("%s changed too", key)
		}
	}
	removes := slices.Contains([]string{DeleteNode, UnsetProperty, SetProperty, Disconnect, Nest, Connect, PropertyToInput}, c.op.Op)
	if !removes && bytes.Count(after.Source, []byte("#")) < bytes.Count(before.Source, []byte("#")) {
		return errors.New("a comment was lost")
	}
	bareLines := func(t *tosca.Template) int {
		return bytes.Count(t.Source, []byte("\n")) - bytes.Count(t.Source, []byte("\r\n"))
	}
	if bareLines(before) == 0 && bareLines(after) > 0 {
		return errors.New("the line ends are mixed")
	}
	return nil
}

func mentions(n *tosca.Node, name string) bool {
	for scalar := range partsOf(n.YAML, nil) {
		if scalar.Value == name {
			return true
		}
	}
	return false
}

// runTrials applies random operations, and then undoes them all. It returns how many were applied.
func runTrials(t *testing.T, label string, d *draft, seed uint64, count int) int {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(label)))))
	original := d.text()
	var changes []Change
	for range count {
		before := d.t
		c := randomTrial(r, before)
		out, err := d.apply(c.op)
		if why := reason(err); why != "" && !strings.Contains(why, "cannot be written") || why != "" && !before.Valid() {
			continue
		}
		if err == nil {
			err = c.verify(before, d.t, out)
		}
		if err != nil {
			t.Errorf("%s, seed %d: %s: %v\n%s", label, seed, must(json.Marshal(c.op)), err, changedLines(string(before.Source), d.text()))
			return len(changes)
		}
		changes = append(changes, out.Change)
	}
	state := d.State
	for _, change := range slices.Backward(changes) {
		state = must(state.After(change.Invert()))
	}
	if got := string(state.Bundle.Files[state.Bundle.Entry]); got != original {
		t.Errorf("%s, seed %d: undoing leaves %s", label, seed, changedLines(original, got))
	}
	return len(changes)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// asSavedOnWindows adds a byte-order mark and CRLF, and takes the last line end away.
func asSavedOnWindows(text []byte) []byte {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	return append([]byte("\uFEFF"), bytes.ReplaceAll(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"), []byte("\r\n"))...)
}

func TestRandomOperationsOnOurFiles(t *testing.T) {
	files := slices.Concat(must(filepath.Glob("testdata/*.yaml")), must(filepath.Glob("../../catalog/starter/items/*/*.yaml")))
	for _, file := range files {
		text := must(os.ReadFile(file))
		for seed := range uint64(10 * *rounds) {
			b := tosca.Single("main.yaml", text)
			if seed%2 == 1 {
				b = tosca.Single("main.yaml", asSavedOnWindows(text))
			}
			if runTrials(t, file, newDraft(b, tosca.Options{}), seed, 25) == 0 {
				t.Errorf("%s, seed %d: every operation was refused", file, seed)
			}
		}
	}
}

func TestRandomOperationsOnTheCorpus(t *testing.T) {
	root := corpus.Path(t)
	options := tosca.Options{Cache: tosca.NewCache(), Resolver: &local.Resolver{
		Profiles: []string{filepath.Join(root, "oasis-community"), filepath.Join(root, "oasis-2.0")},
		Map:      map[string]string{"https://raw.githubusercontent.com/grycap/tosca/main/": filepath.Join(root, "im-catalog")},
	}}
	templates, applied := 0, 0
	err := filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !csar.IsYAML(file) {
			return err
		}
		for seed := range uint64(*rounds) {
			b, err := local.Open(file)
			if err != nil {
				return nil // some files are faulty on purpose
			}
			if (templates+int(seed))%2 == 1 {
				b.Files[b.Entry] = asSavedOnWindows(b.Files[b.Entry])
			}
			d := newDraft(b, options)
			if Unreadable(d.t) || d.t.Topology.Key == nil {
				return nil
			}
			applied += runTrials(t, strings.TrimPrefix(file, root), d, seed, 16)
		}
		templates++
		return nil
	})
	if err != nil || applied < 2*templates || templates == 0 {
		t.Errorf("only %d operations on %d templates: %v", applied, templates, err)
	}
	t.Logf("%d operations on %d templates", applied, templates)
}
