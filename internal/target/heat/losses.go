package heat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/prose"
	"libretto/internal/target"
)

// A document is a template, read back.
type document struct {
	Parameters map[string]struct{ Default any }
	Resources  map[string]definition
}

type definition struct {
	Type       string
	Properties map[string]any
}

func readDocument(text []byte) (*document, error) {
	var d document
	if yaml.Unmarshal(text, &d) != nil {
		return nil, target.Refused("This is not a translation for Heat.")
	}
	return &d, nil
}

func (d *document) value(parameter string, of *desired) any {
	return given(of.Parameters[parameter], d.Parameters[parameter].Default)
}

// replacing has the properties of a resource with stored data whose change
// makes Heat replace it or, for a server's image, wipe its disk. Heat's own
// preview of an update is of no use: it calls such a rebuild an update, and
// misses what follows from the replacement of another resource.
func replacing(kind string) []string {
	switch kind {
	case "OS::Nova::Server":
		return []string{"image", "key_name", "availability_zone", "config_drive", "scheduler_hints",
			"user_data", "user_data_format", "block_device_mapping_v2", "security_groups"}
	case "OS::Cinder::Volume":
		return []string{"snapshot_id", "image", "availability_zone"}
	case "OS::Swift::Container":
		return []string{"name", "X-Container-Meta"}
	}
	return nil
}

func storesData(kind string) bool { return replacing(kind) != nil }

// A store is a resource with stored data.
type store struct {
	node, kind string
	identity   map[string]any // the values of its replacing properties
	copies     int
	size       float64 // of a volume, in GiB
}

// replacedFor returns the properties for which Heat would make the store anew.
func (s store) replacedFor(next store) []string {
	return slices.DeleteFunc(sortedKeys(s.identity), func(name string) bool { return alike(s.identity[name], next.identity[name]) })
}

// stores returns those of a translation, by where they are in the stack.
func stores(t *target.Translation) (map[string]store, error) {
	want, err := open(t)
	if err != nil {
		return nil, err
	}
	main, err := readDocument(want.main())
	if err != nil {
		return nil, err
	}
	outer := scope{document: main, parameter: func(name string) any { return main.value(name, want) }}
	all := map[string]store{}
	add := func(place, name string, d definition, in scope, copies int) {
		if storesData(d.Type) {
			size, _ := strconv.ParseFloat(fmt.Sprint(in.resolve(d.Properties["size"])), 64) // 0 if it has none
			all[place] = store{node: want.Owners[name], kind: d.Type, identity: in.identity(d), copies: copies, size: size}
		}
	}
	for name, d := range main.Resources {
		add(name, name, d, outer, 1)
		member, isGroup := d.Properties["resource"].(map[string]any)
		if !isGroup {
			continue
		}
		copies, _ := outer.resolve(given(d.Properties["desired_capacity"], d.Properties["min_size"])).(int)
		kind, _ := member["type"].(string)
		values, _ := member["properties"].(map[string]any)
		// Machines that come and go with the load keep nothing on their own disks.
		elastic := !alike(d.Properties["min_size"], d.Properties["max_size"])
		if !elastic {
			add(name+"/", name, definition{kind, values}, outer, copies)
		}
		inner, err := readDocument(want.Files[kind])
		if err != nil {
			return nil, err
		}
		in := scope{document: inner, parameter: func(name string) any { return outer.resolve(values[name]) }}
		for part, d := range inner.Resources {
			if !elastic || d.Type != "OS::Nova::Server" {
				add(name+"/"+part, part, d, in, copies)
			}
		}
	}
	return all, nil
}

type scope struct {
	*document
	parameter func(name string) any
}

func (s scope) identity(d definition) map[string]any {
	names := replacing(d.Type)
	if d.Type == "OS::Nova::ServerGroup" {
		names = []string{"policies"}
	}
	values := map[string]any{}
	for _, name := range names {
		values[name] = s.resolve(d.Properties[name])
	}
	return values
}

// resolve puts in the values of parameters, and for a resource whatever gives it a new id.
func (s scope) resolve(v any) any {
	switch v := v.(type) {
	case []any:
		resolved := make([]any, len(v))
		for i, entry := range v {
			resolved[i] = s.resolve(entry)
		}
		return resolved
	case map[string]any:
		if name, ok := v["get_param"].(string); ok && len(v) == 1 {
			return s.parameter(name)
		}
		if name, ok := v["get_resource"].(string); ok && len(v) == 1 {
			return []any{name, s.identity(s.Resources[name])}
		}
		resolved := make(map[string]any, len(v))
		for key, entry := range v {
			resolved[key] = s.resolve(entry)
		}
		return resolved
	}
	return v
}

// compareStores returns what judge finds of each store of a translation, and what takes its place in the next.
func compareStores(from, to *target.Translation, judge func(was, will store) (target.Finding, bool)) ([]target.Finding, error) {
	before, err := stores(from)
	if err != nil {
		return nil, err
	}
	after, err := stores(to)
	if err != nil {
		return nil, err
	}
	var findings []target.Finding
	for _, place := range sortedKeys(before) {
		if finding, found := judge(before[place], after[place]); found && before[place].copies > 0 {
			findings = append(findings, finding)
		}
	}
	return findings, nil
}

// Losses implements target.Driver.
func (*driver) Losses(from, to *target.Translation) ([]target.Finding, error) {
	return compareStores(from, to, func(was, will store) (target.Finding, bool) {
		what := map[string]string{"OS::Nova::Server": "machine", "OS::Cinder::Volume": "disk", "OS::Swift::Container": "object store"}[was.kind]
		changed := was.replacedFor(will)
		loss := target.Finding{Node: was.node}
		switch {
		case will.kind != was.kind:
			loss.Message = fmt.Sprintf("This %s would be deleted, with all that is stored on it.", what)
		case len(changed) > 0:
			loss.Message = fmt.Sprintf("This %s would be made anew, and lose all that is stored on it, since this changes: %s.", what, prose.Name(strings.Join(changed, ", ")))
		case will.copies < was.copies:
			loss.Message = fmt.Sprintf("%d of the %d copies of this %s would be deleted, with all that is stored on them.", was.copies-will.copies, was.copies, what)
		}
		return loss, loss.Message != ""
	})
}

// Obstacles implements target.Driver.
func (*driver) Obstacles(from, to *target.Translation) ([]target.Finding, error) {
	return compareStores(from, to, func(was, will store) (target.Finding, bool) {
		return target.Shrunk(was.node), will.size > 0 && will.size < was.size && len(was.replacedFor(will)) == 0
	})
}
