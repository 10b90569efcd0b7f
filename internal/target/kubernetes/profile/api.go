// Package profile generates a TOSCA profile from the description of a Kubernetes API: the OpenAPI v3
// documents of a cluster, or CustomResourceDefinitions. Each kind becomes a node type, and its fields
// become properties under their own names.
package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/apimachinery/pkg/version"

	"libretto/internal/fault"
)

// MaxDocument is the largest file or document that Read takes, in bytes.
const MaxDocument = 16 << 20

// API collects the kinds of the documents that it reads. The zero API is empty.
type API struct {
	kinds   map[kindID]*kind
	schemas map[string]*schema // those that a $ref can name
}

type kindID struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// qualified returns the name by which kubectl knows a kind, such as "Deployment.apps".
func (id kindID) qualified() string { return strings.TrimSuffix(id.Kind+"."+id.Group, ".") }

type kind struct {
	kindID
	namespaced bool
	schema     *schema
}

// schema is the part of an OpenAPI schema that a profile can express.
type schema struct {
	Ref         string             `json:"$ref"`
	AllOf       []*schema          `json:"allOf"`
	Type        string             `json:"type"`
	Format      string             `json:"format"`
	Description string             `json:"description"`
	Default     any                `json:"default"`
	Enum        []any              `json:"enum"`
	Required    []string           `json:"required"`
	Properties  map[string]*schema `json:"properties"`
	Items       *schema            `json:"items"`
	Additional  *schema            `json:"additionalProperties"`

	Pattern          string   `json:"pattern"`
	Minimum          *float64 `json:"minimum"`
	Maximum          *float64 `json:"maximum"`
	ExclusiveMinimum bool     `json:"exclusiveMinimum"`
	ExclusiveMaximum bool     `json:"exclusiveMaximum"`
	MinLength        *int64   `json:"minLength"`
	MaxLength        *int64   `json:"maxLength"`
	MinItems         *int64   `json:"minItems"`
	MaxItems         *int64   `json:"maxItems"`
	MinProperties    *int64   `json:"minProperties"`
	MaxProperties    *int64   `json:"maxProperties"`

	IntOrString bool     `json:"x-kubernetes-int-or-string"`
	Open        bool     `json:"x-kubernetes-preserve-unknown-fields"`
	Kinds       []kindID `json:"x-kubernetes-group-version-kind"`
}

// UnmarshalJSON also takes true and false, which additionalProperties may be.
func (s *schema) UnmarshalJSON(data []byte) error {
	if text := string(data); text == "true" || text == "false" {
		return nil
	}
	type fields schema
	return json.Unmarshal(data, (*fields)(s))
}

// document is an OpenAPI document, a CustomResourceDefinition, or a list of those.
type document struct {
	OpenAPI    string `json:"openapi"`
	Components struct {
		Schemas map[string]*schema `json:"schemas"`
	} `json:"components"`
	Paths map[string]struct {
		Patch struct {
			Kind kindID `json:"x-kubernetes-group-version-kind"`
		} `json:"patch"`
	} `json:"paths"`

	APIVersion string          `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Spec       json.RawMessage `json:"spec"`
	Items      []document      `json:"items"`
}

// Read adds the kinds of one file: an OpenAPI v3 document, or YAML or JSON with
// CustomResourceDefinitions in it. Other objects beside them are passed over.
func (a *API) Read(name string, data []byte) error {
	if len(data) > MaxDocument {
		return fault.New(fault.TooLarge, "%s is larger than the limit of %d MiB.", name, MaxDocument>>20)
	}
	if a.kinds == nil {
		a.kinds, a.schemas = map[kindID]*kind{}, map[string]*schema{}
	}
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 1024)
	understood := false
	for {
		var doc document
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			var added bool
			added, err = a.add(doc)
			understood = understood || added
		}
		if err != nil {
			return fault.New(fault.Invalid, "%s cannot be read: %v", name, err)
		}
	}
	if !understood {
		return fault.New(fault.Invalid, "%s holds no CustomResourceDefinition, and is no OpenAPI v3 document.", name)
	}
	return nil
}

func (a *API) add(doc document) (added bool, err error) {
	switch {
	case doc.OpenAPI != "":
		a.addOpenAPI(doc)
		return true, nil
	case doc.Kind == "CustomResourceDefinition":
		return true, a.addDefinition(doc)
	}
	for _, item := range doc.Items {
		addedItem, err := a.add(item)
		if err != nil {
			return false, err
		}
		added = added || addedItem
	}
	return added, nil
}

// addOpenAPI takes the kinds that can be patched by name, as only those can be applied.
func (a *API) addOpenAPI(doc document) {
	byKind := map[kindID]*schema{}
	for name, s := range doc.Components.Schemas {
		if s == nil {
			continue
		}
		a.schemas[name] = s
		for _, id := range s.Kinds {
			byKind[id] = s
		}
	}
	for path, item := range doc.Paths {
		if id := item.Patch.Kind; strings.HasSuffix(path, "/{name}") && byKind[id] != nil {
			a.kinds[id] = &kind{kindID: id, namespaced: strings.Contains(path, "{namespace}"), schema: byKind[id]}
		}
	}
}

func (a *API) addDefinition(doc document) error {
	if doc.APIVersion != "apiextensions.k8s.io/v1" {
		return errors.New("a CustomResourceDefinition must have the apiVersion apiextensions.k8s.io/v1")
	}
	var spec struct {
		Group    string                `json:"group"`
		Scope    string                `json:"scope"`
		Names    struct{ Kind string } `json:"names"`
		Versions []struct {
			Name   string `json:"name"`
			Served bool   `json:"served"`
			Schema struct {
				Root *schema `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	}
	if doc.Spec != nil {
		if err := json.Unmarshal(doc.Spec, &spec); err != nil {
			return err
		}
	}
	if spec.Group == "" || spec.Names.Kind == "" {
		return errors.New("a CustomResourceDefinition needs spec.group and spec.names.kind")
	}
	for _, v := range spec.Versions {
		id := kindID{Group: spec.Group, Version: v.Name, Kind: spec.Names.Kind}
		if v.Schema.Root == nil {
			return errors.New("version " + v.Name + " of " + id.qualified() + " has no openAPIV3Schema")
		}
		if v.Served {
			a.kinds[id] = &kind{kindID: id, namespaced: spec.Scope != "Cluster", schema: v.Schema.Root}
		}
	}
	return nil
}

// choose returns, by name, the newest stable version of each kind that a filter names. With no filter, of all.
func (a *API) choose(filters []string) ([]*kind, error) {
	best := map[string]*kind{}
	used := map[string]bool{}
	for _, k := range a.kinds {
		wanted := len(filters) == 0
		for _, filter := range filters {
			if k.answersTo(filter) {
				wanted, used[filter] = true, true
			}
		}
		if other := best[k.qualified()]; wanted && (other == nil || version.CompareKubeAwareVersionStrings(k.Version, other.Version) > 0) {
			best[k.qualified()] = k
		}
	}
	for _, filter := range filters {
		if !used[filter] {
			return nil, fault.InField("kinds", "There is no kind or group named %q.", filter)
		}
	}
	if len(best) == 0 {
		return nil, fault.New(fault.Invalid, "There is no kind that can be applied.")
	}
	var chosen []*kind
	for _, name := range slices.Sorted(maps.Keys(best)) {
		chosen = append(chosen, best[name])
	}
	return chosen, nil
}

func (k *kind) answersTo(filter string) bool {
	names := []string{k.Kind, k.qualified(), k.Group, k.Group + "/" + k.Version}
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, filter) })
}

// resolve follows a reference, which Kubernetes wraps in allOf so that it can have a description.
// It returns the schema with its name, or s itself with no name.
func (a *API) resolve(s *schema) (*schema, string) {
	if s == nil {
		return &schema{}, ""
	}
	ref := s.Ref
	if len(s.AllOf) == 1 && s.AllOf[0] != nil && s.Type == "" {
		ref = s.AllOf[0].Ref
	}
	name := strings.TrimPrefix(ref, "#/components/schemas/")
	if target := a.schemas[name]; target != nil {
		return target, name
	}
	return s, ""
}

// at returns the schema of a field inside s, or nil.
func (a *API) at(s *schema, path ...string) *schema {
	for _, name := range path {
		if s.Properties[name] == nil {
			return nil
		}
		s, _ = a.resolve(s.Properties[name])
	}
	return s
}
