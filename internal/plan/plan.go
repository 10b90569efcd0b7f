// Package plan resolves a checked template and its inputs into a plan: nodes,
// relationships, the choices that were made with their reasons, and ordered
// steps. It finds what exists already through an Inventory, and changes
// nothing: the same request always gives the same plan.
//
// Make is the way in. A Plan survives a round trip through JSON, except that
// the values of secrets are left behind; see Plan.Secrets.
package plan

import (
	"cmp"
	"slices"
	"strings"

	"libretto/internal/tosca"
)

// A Plan is what an order resolves to. Treat it as read-only: its parts share
// maps and slices with each other and with the template.
type Plan struct {
	// Nodes are in the order of the template, each substituted node followed
	// by what is inside it. Those from the inventory come last.
	Nodes         []*Node         `json:"nodes"`
	Relationships []*Relationship `json:"relationships"`
	// Steps set the service up, in an order in which they can run. Read
	// backwards, they take it down.
	Steps   []*Step `json:"steps"`
	Outputs Values  `json:"outputs"`

	Selections    []*Selection    `json:"selections,omitempty"`
	Substitutions []*Substitution `json:"substitutions,omitempty"`
	// Allocations are what the plan takes of capabilities, its own nodes' too.
	Allocations []Allocation `json:"allocations,omitempty"`
	Workflows   []*Workflow  `json:"workflows,omitempty"`
	Groups      []*Group     `json:"groups,omitempty"`
	Policies    []*Group     `json:"policies,omitempty"`
	Warnings    []Problem    `json:"warnings,omitempty"`

	// SecretInputs has the inputs that are secret as a whole. It is empty after JSON.
	SecretInputs Values `json:"-"`
	// Template is the one that was planned, and nil after JSON.
	Template *tosca.Template `json:"-"`
}

// InventoryPrefix starts the id of a node that comes from the inventory. The
// Resource's ID follows it.
const InventoryPrefix = "inventory:"

// A Node is one instance of a node template, or a node of the inventory.
type Node struct {
	// ID is "db"; with a count, "site[0]"; inside a substitution, "app/vm";
	// from the inventory, "inventory:db_eu".
	ID   string `json:"id"`
	Type string `json:"type"`
	// Lineage has the IDs of the type and its ancestors, nearest first.
	Lineage []string `json:"lineage,omitempty"`
	// Name is that of the node template, or of the inventory's node.
	Name       string `json:"name"`
	Parent     string `json:"parent,omitempty"` // the substituted node that this one is inside
	State      State  `json:"state,omitempty"`
	Properties Values `json:"properties"`
	// Attributes has those that the template assigns, a substitution maps or
	// a target reported.
	Attributes Values `json:"attributes,omitempty"`
	// Capabilities has the properties of each capability that has any.
	Capabilities map[string]Values `json:"capabilities,omitempty"`
	// Artifacts has the files of those artifacts that a function names, such as an image from an input.
	Artifacts Values `json:"artifacts,omitempty"`

	// Template is nil for a node of the inventory, and after JSON.
	Template *tosca.Node `json:"-"`
	// Within is the template that Template is part of: the plan's, or a substitute.
	Within *tosca.Template `json:"-"`
	// mapped has the capabilities that stand for those of Parent.
	mapped []string
}

// State says how a node comes to be, or how a selection ended.
type State string

// The states. A node that the plan creates has none.
const (
	Existing    State = "existing"    // a node of the inventory
	Substituted State = "substituted" // a node that is realised by those inside it
	Met         State = "met"         // a selection that found all that it needs
	Open        State = "open"        // a selection that found too few, and may go without
	Waiting     State = "waiting"     // a selection, or a "select" node, that waits for a match
	Unmet       State = "unmet"       // a selection that found too few, so that there is no plan
)

// A Relationship joins the node that has a requirement to one that fulfils it.
type Relationship struct {
	Source      string `json:"source"`
	Requirement string `json:"requirement"`
	Target      string `json:"target"`
	// Via is the substituted node that was asked for, when Target is the node
	// inside it to which the capability is mapped.
	Via        string `json:"via,omitempty"`
	Capability string `json:"capability,omitempty"`
	Type       string `json:"type,omitempty"`
	Hosting    bool   `json:"hosting,omitempty"`
	Properties Values `json:"properties,omitempty"`

	// Template is nil after JSON.
	Template *tosca.Entity `json:"-"`
}

// A Step is a piece of work on one node or, in a workflow, on several.
type Step struct {
	ID string `json:"id"`
	// Action is "create"; "use" for a node of the inventory; "wait" for one
	// that is not found yet; "assemble" for a substituted node, once those
	// inside it are there; and "run" in a workflow.
	Action string   `json:"action"`
	Nodes  []string `json:"nodes"`
	// Stage counts from 1. The steps of one stage can run in parallel.
	Stage int `json:"stage"`
	// After has the steps that must succeed first, and OnFailureOf those whose
	// failure starts this one.
	After       []string     `json:"after,omitempty"`
	OnFailureOf []string     `json:"on_failure_of,omitempty"`
	Operations  []*Operation `json:"operations,omitempty"`
	// Teardown has the operations that undo the step. It is empty after JSON.
	Teardown []*Operation `json:"-"`
}

// An Operation is one thing that a step does.
type Operation struct {
	// Name is such as "Standard.create"; in a workflow also "set_state
	// started", "delegate deploy" or "inline backup".
	Name string `json:"name"`
	// Target is set for an operation of a relationship: the node at the other
	// end or, in a workflow, the name of the requirement.
	Target         string `json:"target,omitempty"`
	Implementation string `json:"implementation,omitempty"`
	// Workflow names the one of Plan.Workflows that carries the operation out.
	Workflow string `json:"workflow,omitempty"`
	Inputs   Values `json:"inputs,omitempty"`

	// Definition is nil for an operation that a workflow carries out or calls, and after JSON.
	Definition *tosca.Operation `json:"-"`
}

// A Workflow is one of the template's own or, named like "app/deploy", of a
// substitute's.
type Workflow struct {
	Name           string  `json:"name"`
	Description    string  `json:"description,omitempty"`
	Implementation string  `json:"implementation,omitempty"`
	Steps          []*Step `json:"steps"`
}

// A Group is a group with its members, or a policy with its targets.
type Group struct {
	Name       string   `json:"name"`
	Type       string   `json:"type"`
	Nodes      []string `json:"nodes,omitempty"`
	Properties Values   `json:"properties,omitempty"`

	// Template is nil after JSON.
	Template *tosca.Group `json:"-"`
}

// A Selection explains how a dangling requirement or a "select" node was fulfilled.
type Selection struct {
	// Key names the selection in Request.Choices: "app.database", then
	// "app.database#2" for a second assignment; for a "select" node, its id.
	Key         string `json:"key"`
	Node        string `json:"node"`
	Requirement string `json:"requirement,omitempty"`
	// Wants is the short name of the type that is looked for.
	Wants    string `json:"wants"`
	Count    int    `json:"count"`
	Optional bool   `json:"optional,omitempty"`
	State    State  `json:"state"`
	// Reason says in a sentence why the selection came out as it did.
	Reason string      `json:"reason"`
	Chosen []Candidate `json:"chosen,omitempty"`
	// Matches are the inventory's nodes that fit, best first, Chosen among
	// them. More is set when there are others beyond MaxMatches.
	Matches []Candidate `json:"matches,omitempty"`
	More    bool        `json:"more,omitempty"`
	// Misses are nodes of the right type that do not fit, nearest first.
	Misses []Miss `json:"near_misses,omitempty"`
	// Order is set when a policy asks for an item to be ordered first.
	Order *Order `json:"order,omitempty"`
}

// A Candidate is a node that a selection looked at.
type Candidate struct {
	Node string `json:"node"` // its id in a plan
	Name string `json:"name"`
	// Resource is its ID in the inventory, and empty for a node of the plan.
	Resource string `json:"resource,omitempty"`
}

// A Miss is a candidate with the clauses that it failed.
type Miss struct {
	Candidate
	Failed []Failure `json:"failed"`
}

// A Failure is one clause that did not hold.
type Failure struct {
	Clause string `json:"clause"`          // such as "version must be at least 15"
	Value  string `json:"value,omitempty"` // what the candidate had, such as "9.6" or "not set"
}

func (f Failure) String() string {
	if f.Value == "" {
		return f.Clause
	}
	return f.Clause + ", but is " + f.Value
}

// An Order names the catalog item that would supply what a selection lacks.
type Order struct {
	Item   string `json:"item"`
	Inputs Values `json:"inputs,omitempty"`
}

// A Substitution explains which substitute realises a node.
type Substitution struct {
	Node string `json:"node"`
	// Chosen is the zero value when none fits.
	Chosen   Source      `json:"chosen,omitzero"`
	Rejected []Rejection `json:"rejected,omitempty"`
}

// A Source says where a substitute comes from.
type Source struct {
	ID      string `json:"id,omitempty"`    // the caller's own
	Name    string `json:"name"`            // an item's slug, or a file's name
	Title   string `json:"title,omitempty"` // what people call it, if not Name
	Version string `json:"version,omitempty"`
}

func (s Source) String() string { return strings.TrimSpace(cmp.Or(s.Title, s.Name) + " " + s.Version) }

// A Rejection says why a substitute of the right type was not chosen.
type Rejection struct {
	Source
	Reason string `json:"reason"`
}

// An Allocation is a share of a capability that a requirement takes. Amounts
// are in the canonical unit of the property's type.
type Allocation struct {
	Source      string `json:"source"`
	Requirement string `json:"requirement"`
	Target      string `json:"target"`
	// Resource is Target's ID in the inventory, and empty for a node of the plan.
	Resource string `json:"resource,omitempty"`
	Slot
	Amount   float64 `json:"amount"`
	Capacity float64 `json:"capacity"`
	Text     string  `json:"text"` // the amount as written, such as "2 GB"
}

// Node returns the node with that id, or nil. It searches the whole list.
func (p *Plan) Node(id string) *Node {
	if i := slices.IndexFunc(p.Nodes, func(n *Node) bool { return n.ID == id }); i >= 0 {
		return p.Nodes[i]
	}
	return nil
}

// Waits reports whether a selection waits for a match, so that the plan cannot
// be carried out yet.
func (p *Plan) Waits() bool {
	return slices.ContainsFunc(p.Selections, func(s *Selection) bool { return s.State == Waiting })
}

// Uses returns the IDs of the inventory's nodes that the plan depends on.
func (p *Plan) Uses() []string {
	var ids []string
	for _, n := range p.Nodes {
		if n.State == Existing {
			ids = append(ids, strings.TrimPrefix(n.ID, InventoryPrefix))
		}
	}
	return ids
}
