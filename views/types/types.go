// Package types holds the pages of the library: its types and its files.
package types

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"libretto/internal/library"
	"libretto/internal/prose"
	"libretto/internal/tosca"
)

const (
	pageSize      = 100
	shownProblems = 50
)

// Results are the types that a search found.
type Results struct {
	Query   library.Query
	Sources []*library.Source
	Types   []library.Type
	Skip    int
}

// page returns the types to show, and the Skip of the next page if there is one.
func (r Results) page() (shown []library.Type, next string) {
	start := min(max(r.Skip, 0), len(r.Types))
	if end := start + pageSize; end < len(r.Types) {
		return r.Types[start:end], strconv.Itoa(end)
	}
	return r.Types[start:], ""
}

var kindIcons = map[tosca.Kind]string{
	tosca.NodeType:         "box",
	tosca.CapabilityType:   "plug",
	tosca.RelationshipType: "spline",
	tosca.DataType:         "braces",
	tosca.ArtifactType:     "file-code",
	tosca.InterfaceType:    "workflow",
	tosca.GroupType:        "group",
	tosca.PolicyType:       "scale",
}

func kindLabel(kind tosca.Kind) string {
	return prose.Capital(kind.String())
}

func typeLink(ref library.TypeRef) string {
	return "/library/types/" + url.PathEscape(ref.Source) + "/" + ref.Kind + "/" + url.PathEscape(ref.Name)
}

func sourceLink(source *library.Source) string {
	if source.Entry != nil {
		return source.Entry.Link()
	}
	return typesLink(source)
}

func typesLink(source *library.Source) string { return "/library?source=" + url.QueryEscape(source.ID) }

func uploadLink(name string, replace bool) string {
	query := url.Values{"name": {name}}
	if replace {
		query.Set("replace", "on")
	}
	return "/library/upload?" + query.Encode()
}

// summary returns the first sentence of a description.
func summary(description string) string {
	sentence, _, more := strings.Cut(strings.Join(strings.Fields(description), " "), ". ")
	if more {
		return sentence + "."
	}
	return sentence
}

// importLines returns what a template writes in order to import the source.
func importLines(source *library.Source) string {
	key, name := "file", source.Name
	if source.Main.Profile != "" {
		key, name = "profile", source.Main.Profile
	} else if source.Main.Dialect == tosca.V20 {
		key = "url"
	}
	quoted, _ := yaml.Marshal(name) // a string always can be
	return fmt.Sprintf("imports:\n  - %s: %s", key, quoted)
}

func errorCount(source *library.Source) (n int) {
	for _, problem := range source.Problems {
		if problem.Severity == tosca.Error {
			n++
		}
	}
	return n
}
