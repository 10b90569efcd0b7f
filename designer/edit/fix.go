package edit

import (
	"encoding/json"
	"fmt"
	"slices"

	"libretto/internal/prose"
	"libretto/internal/splice"
	"libretto/internal/tosca"
)

// Fix is a way to mend a problem.
type Fix struct {
	Label string `json:"label"`
	Op    Op     `json:"op"`
}

// maxOffered is how many existing nodes a fix proposes as a target.
const maxOffered = 2

// Fixes proposes operations that would mend a problem of t, the likeliest first.
func Fixes(t *tosca.Template, p tosca.Problem) []Fix {
	if Unreadable(t) || p.File != t.Name {
		return nil
	}
	n := t.Nodes.Get(p.Node)
	typed := n != nil && n.Type != nil
	switch {
	case p.Code == tosca.CodeUnmetRequirement && typed && n.Type.Requirements.Has(p.Name):
		return requirementFixes(t, n, n.Type.Requirements.Get(p.Name))
	case p.Code == tosca.CodeMissingValue && typed && n.Type.Properties.Has(p.Name):
		return valueFixes(n, p.Name)
	case p.Code == tosca.CodeUnknownType && p.Suggestion == "" && lacksSimpleProfile(t):
		return []Fix{{Label: "Import the Simple Profile", Op: Op{Op: AddImport, Import: tosca.SimpleProfile}}}
	}
	return spellingFixes(t, p)
}

func valueFixes(n *tosca.Node, property string) []Fix {
	fixes := []Fix{{Label: "Ask for it in the form", Op: Op{Op: PropertyToInput, Node: n.Name, Property: property}}}
	// A node about which nothing is said yet may be meant to exist already, with values of its own.
	if n.Properties.Len()+len(n.Requirements)+len(n.Directives) == 0 {
		fixes = append(fixes, Fix{Label: "Use one from the inventory", Op: Op{Op: SetDirectives, Node: n.Name, Directives: []string{tosca.Select}}})
	}
	return fixes
}

func lacksSimpleProfile(t *tosca.Template) bool {
	return t.Dialect == tosca.V20 && splice.Get(t.Root, "imports") == nil
}

func requirementFixes(t *tosca.Template, n *tosca.Node, def *tosca.RequirementDef) []Fix {
	var fixes []Fix
	if typ := typeToFulfil(t, n.Type, def); typ != nil {
		fix := Fix{Label: "Add " + prose.WithArticle(typ.ShortName()), Op: Op{Op: AddHost, Node: n.Name, Type: t.NameOf(typ)}}
		if !def.IsHosting() {
			name := freeNodeName(t, typ)
			fix.Op = Op{Op: Batch, Ops: []Op{
				{Op: AddNode, Type: t.NameOf(typ), Name: name},
				{Op: Connect, Node: n.Name, Requirement: def.Name, Target: name},
			}}
		}
		fixes = append(fixes, fix)
	}
	verb, offered := "Connect to", 0
	if def.IsHosting() {
		verb = "Host on"
	}
	unfit := map[*tosca.Type]bool{nil: true}
	for _, target := range t.Nodes.Values() {
		if unfit[target.Type] || target == n {
			continue
		}
		if _, err := tosca.Match(n.Type, def, target.Type); err != nil {
			unfit[target.Type] = true
		} else if _, err := requirementFor(n, def.Name, target); err == nil {
			fixes = append(fixes, Fix{Label: verb + " " + target.Name, Op: Op{Op: Connect, Node: n.Name, Requirement: def.Name, Target: target.Name}})
			if offered++; offered == maxOffered {
				break
			}
		}
	}
	return append(fixes, Fix{Label: "Take from the inventory", Op: Op{Op: SetDangling, Node: n.Name, Requirement: def.Name, Index: -1}})
}

// spellingFixes offers to correct or remove the word that a problem points at.
func spellingFixes(t *tosca.Template, p tosca.Problem) []Fix {
	isUnknown := slices.Contains([]tosca.Code{tosca.CodeUnknownKey, tosca.CodeUnknownName}, p.Code)
	if p.Suggestion == "" && !isUnknown {
		return nil
	}
	path, isKey := splice.PathAt(t.Root, p.Line, p.Column)
	if path == nil {
		return nil
	}
	// The word is written once, so every place that shares it has the same problem.
	at := Op{Kind: KindTemplate, Path: path, Scope: scopeAll}
	if len(path) > 3 && isTopology(path[0]) && path[1] == "node_templates" {
		at.Kind, at.Name, at.Path = KindNode, fmt.Sprint(path[2]), path[3:]
	}
	var fixes []Fix
	if p.Suggestion != "" {
		op := at
		if isKey {
			op.Op, op.To = RenameKey, p.Suggestion
		} else {
			op.Op = Set
			op.Value, _ = json.Marshal(p.Suggestion)
		}
		fixes = append(fixes, Fix{Label: "Change to " + p.Suggestion, Op: op})
	}
	if isKey && isUnknown {
		at.Op, at.Scope = Unset, scopeThis
		fixes = append(fixes, Fix{Label: fmt.Sprint("Remove ", path[len(path)-1]), Op: at})
	}
	return fixes
}
