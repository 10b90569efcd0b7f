package tosca

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// SimpleProfile is the name by which a 2.0 file imports the Simple Profile.
const SimpleProfile = "org.oasis-open.simple:2.0"

// KubernetesProfile is the name by which a 2.0 file imports the common Kubernetes kinds.
const KubernetesProfile = "libretto.kubernetes:1.34"

// builtInIdentity is shared by all built-in files, so that the editions of
// one normative type count as the same type.
const builtInIdentity = 1

//go:embed profiles/*.yaml
var profileFiles embed.FS

// BuiltIns returns the built-in profiles. Check reads each only when needed.
func BuiltIns() []*File {
	return []*File{builtIn(SimpleProfile), simpleProfile(V13), builtIn("libretto"), builtIn(KubernetesProfile)}
}

var builtInFiles struct {
	sync.Mutex
	byName map[string]func() *File
}

// builtIn returns the built-in profile of that name, or nil.
func builtIn(name string) *File {
	var layers []string
	switch name = strings.Replace(name, "org.oasis-open.tosca.", "org.oasis-open.", 1); name {
	case SimpleProfile:
		layers = []string{"simple-2.0"}
	case "libretto":
		layers = []string{"libretto"}
	case KubernetesProfile:
		layers = []string{"kubernetes", "kubernetes-1.34"}
	case "org.oasis-open.simple:1.3":
		layers = []string{"simple-1"}
	case "org.oasis-open.simple:1.2":
		layers = []string{"simple-1", "simple-1.2"}
	case "org.oasis-open.simple:1.1":
		layers = []string{"simple-1", "simple-1.2", "simple-1.1"}
	case "org.oasis-open.simple:1.0":
		layers = []string{"simple-1", "simple-1.2", "simple-1.1", "simple-1.0"}
	case nfvProfile:
		layers = []string{"simple-1", "simple-1.2", "simple-1.1", "simple-1.0", "nfv-1.0"}
	default:
		return nil
	}
	builtInFiles.Lock()
	load := builtInFiles.byName[name]
	if load == nil {
		if builtInFiles.byName == nil {
			builtInFiles.byName = map[string]func() *File{}
		}
		load = sync.OnceValue(func() *File { return checkBuiltIn(name, layers) })
		builtInFiles.byName[name] = load
	}
	builtInFiles.Unlock()
	return load()
}

// nfvProfile is the Simple Profile for NFV, which files name as their version.
const nfvProfile = "tosca_simple_profile_for_nfv_1_0_0"

func simpleProfile(d Dialect) *File {
	return builtIn("org.oasis-open.simple:" + [...]string{V10: "1.0", V11: "1.1", V12: "1.2", V13: "1.3"}[d])
}

// checkBuiltIn lays files over each other: a type replaces the one of its
// name, and null removes it.
func checkBuiltIn(name string, layers []string) *File {
	f := &File{Name: name, Profile: name, identity: builtInIdentity}
	for _, layer := range layers {
		source, err := profileFiles.ReadFile("profiles/" + layer + ".yaml")
		if err != nil {
			panic(err) // the layers are named above
		}
		root := parse(source).root
		if f.Root == nil {
			f.Root, f.Source = root, source
			f.Dialect = dialectOf(field(root, "tosca_definitions_version").Value)
			continue
		}
		for key, types := range entries(root) {
			if section := field(f.Root, key.Value); isMap(section) {
				overlay(section, types)
			}
		}
	}
	r := &run{}
	r.checkFiles([]*File{f})
	r.finish([]*File{f})
	if f.Dialect != V20 {
		f.addAliases()
	}
	return f
}

func overlay(section, types *yaml.Node) {
	for key, body := range entries(types) {
		at := slices.IndexFunc(section.Content, func(n *yaml.Node) bool { return n.Value == key.Value })
		switch {
		case at < 0:
			section.Content = append(section.Content, key, body)
		case isNull(body):
			section.Content = slices.Delete(section.Content, at, at+2)
		default:
			section.Content[at+1] = body
		}
	}
}

// normativeID returns the 1.3 name of a type of any edition of the Simple Profile.
func normativeID(f *File, kind Kind, name string) string {
	if f.Profile == SimpleProfile {
		group := ""
		switch {
		case kind == InterfaceType:
			name = strings.NewReplacer("Lifecycle.", "node.lifecycle.", "Relationship.", "relationship.").Replace(name)
		case kind == NodeType && name == "Network",
			slices.Contains([]string{"Port", "LinksTo", "BindsTo", "Linkable", "Bindable", "PortDef", "PortSpec", "NetworkInfo", "PortInfo"}, name):
			group = "network."
		}
		return normativePrefix(kind) + group + name
	}
	if name == "tosca.nodes.BlockStorage" || name == "tosca.nodes.ObjectStorage" {
		return strings.Replace(name, "nodes.", "nodes.Storage.", 1)
	}
	return name
}

func normativePrefix(kind Kind) string {
	return "tosca." + [kinds]string{"datatypes", "artifacts", "capabilities", "interfaces", "relationships", "nodes", "groups", "policies"}[kind] + "."
}

// addAliases gives each type of the Simple Profile its shorthand names, such
// as Compute and tosca:Compute, and the full names of the other editions.
func (f *File) addAliases() {
	for kind := range kinds {
		aliases := map[string]*Type{}
		for _, t := range f.Defined[kind].Values() {
			older := strings.Replace(t.ID, "nodes.Storage.", "nodes.", 1)
			short := strings.TrimPrefix(t.ID, normativePrefix(kind))
			aliases[t.Name], aliases[t.ID], aliases[older] = t, t, t
			aliases[short], aliases["tosca:"+short] = t, t
		}
		for _, t := range f.Defined[kind].Values() {
			if last := t.ShortName(); aliases[last] == nil {
				aliases[last], aliases["tosca:"+last] = t, t
			}
		}
		f.aliases[kind] = aliases
	}
	f.aliases[DataType]["null"] = primitive(NilBase).Type
}

// primitives holds the data types that are part of the language.
var primitives = sync.OnceValue(func() *File {
	f := &File{Name: "TOSCA", identity: builtInIdentity}
	add := func(name string, base Base, units *Units) {
		t := &Type{Origin: Origin{File: f}, Name: name, ID: name, Base: base, Units: units, stage: complete}
		f.Defined[DataType].put(f, name, t)
	}
	for base, name := range [...]string{StringBase: "string", IntegerBase: "integer", FloatBase: "float", BooleanBase: "boolean",
		BytesBase: "bytes", NilBase: "nil", TimestampBase: "timestamp", VersionBase: "version", RangeBase: "range",
		ScalarBase: "scalar", ListBase: "list", MapBase: "map"} {
		if name != "" {
			add(name, Base(base), nil)
		}
	}
	units := simpleUnits()
	for _, name := range []string{"size", "time", "frequency", "bitrate"} {
		add("scalar-unit."+name, ScalarBase, units["scalar-unit."+name])
	}
	return f
})

// primitive returns the schema of a plain value of some base.
func primitive(base Base) *Schema { return &primitiveSchemas()[base] }

var primitiveSchemas = sync.OnceValue(func() []Schema {
	schemas := make([]Schema, ComplexBase+1)
	for _, t := range slices.Backward(primitives().Defined[DataType].Values()) {
		schemas[t.Base].Type = t
	}
	return schemas
})
