// Package edit turns what a designer means (add a node, connect two, rename one) into the smallest
// splices of a draft's text, written in that file's own TOSCA version and style.
package edit

import (
	"encoding/json"
	"fmt"
)

// Op is one operation on a draft, as the API and the WebSocket carry it. The field Op names it, and
// the constants below say which other fields it reads (optional ones in brackets).
//
// A Value is data and stays data: the string "007", "no" or "$x" is written so that it reads back as
// that text. An object whose only key is "$" and a function's name, such as {"$get_input":"port"} or
// {"$get_property":["db","port"]}, is a call at any depth, and is written in the file's own version.
// YAML may stand in for any Value, and is then written as typed.
type Op struct {
	Op string `json:"op" doc:"The operation's name"`

	Node         string   `json:"node,omitempty" doc:"A node template"`
	Nodes        []string `json:"nodes,omitempty" doc:"Several node templates, in place of node"`
	Kind         Kind     `json:"kind,omitempty" doc:"The kind of definition that name refers to"`
	Name         string   `json:"name,omitempty"`
	To           string   `json:"to,omitempty" doc:"The new name"`
	Type         string   `json:"type,omitempty" doc:"A type, by the name that the entry template uses for it"`
	Import       string   `json:"import,omitempty" doc:"The profile or URL to import if the template does not know the type yet"`
	Host         string   `json:"host,omitempty" doc:"The node to nest into"`
	Target       string   `json:"target,omitempty" doc:"The node that fulfils the requirement"`
	Requirement  string   `json:"requirement,omitempty"`
	Index        int      `json:"index,omitempty" doc:"Which of the node's assignments of that requirement, from 0"`
	Capability   string   `json:"capability,omitempty"`
	Relationship string   `json:"relationship,omitempty" doc:"A relationship type"`
	Property     string   `json:"property,omitempty"`
	Interface    string   `json:"interface,omitempty"`
	Path         []any    `json:"path,omitempty" doc:"Keys and list positions below the property or definition"`
	Before       string   `json:"before,omitempty" doc:"The sibling to move in front of; none means last"`
	Directives   []string `json:"directives,omitempty"`
	Filter       []Clause `json:"filter,omitempty"`

	Value json.RawMessage `json:"value,omitempty" doc:"Any JSON value; {\"$get_input\":\"x\"} and the like are function calls"`
	YAML  string          `json:"yaml,omitempty" doc:"YAML text, in place of value"`
	Scope string          `json:"scope,omitempty" enum:"this,all" doc:"For a value shared through an anchor: change it here only, or everywhere"`

	At        *Point           `json:"at,omitempty" doc:"Where the node goes on the canvas"`
	Positions map[string]Point `json:"positions,omitempty"`

	File     string `json:"file,omitempty" doc:"A path in the bundle"`
	Text     string `json:"text,omitempty" doc:"A file's text, or what copy returned"`
	Data     []byte `json:"data,omitempty" doc:"A file's bytes in base64, in place of text"`
	Revision int64  `json:"revision,omitempty"`
	Ops      []Op   `json:"ops,omitempty"`
}

// Point is a place on the canvas.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Clause is one condition of a node filter or of an input's constraints.
type Clause struct {
	Capability string          `json:"capability,omitempty"`
	Property   string          `json:"property,omitempty" doc:"Empty in a constraint"`
	Operator   string          `json:"operator" enum:"equal,greater_than,greater_or_equal,less_than,less_or_equal,in_range,valid_values,pattern,length,min_length,max_length"`
	Value      json.RawMessage `json:"value"`
	Or         bool            `json:"or,omitempty" doc:"It is enough that this or the clause before it holds (TOSCA 2.0)"`
}

// Kind is a kind of named definition in the entry template.
type Kind string

// The kinds of definition. KindSubstitution, KindTopology and KindTemplate have no name: they are the
// substitution mappings, the service (or topology) template and the whole file.
const (
	KindNode         Kind = "node"
	KindInput        Kind = "input"
	KindOutput       Kind = "output"
	KindGroup        Kind = "group"
	KindPolicy       Kind = "policy"
	KindRelationship Kind = "relationship"
	KindWorkflow     Kind = "workflow"
	KindNodeType     Kind = "node_type"
	KindDataType     Kind = "data_type"
	KindSubstitution Kind = "substitution"
	KindTopology     Kind = "topology"
	KindTemplate     Kind = "template"
)

// Operations on nodes. Those that make nodes choose free names, and report them in Result.Created.
const (
	AddNode       = "add_node"       // type [name host at import directives value]; value holds properties
	RenameNode    = "rename_node"    // node to
	DeleteNode    = "delete_node"    // node | nodes; references go too, hosted nodes stay
	Duplicate     = "duplicate"      // node | nodes [positions, by the originals' names]
	Copy          = "copy"           // node | nodes; changes nothing, and returns YAML in Result.Text
	Paste         = "paste"          // text [at host]; text is what Copy returned, or any template
	ChangeType    = "change_type"    // node type [import]
	Nest          = "nest"           // node host [at]; replaces the present host, and an empty host removes it
	SetCount      = "set_count"      // node [value]; no value removes it
	SetDirectives = "set_directives" // node [directives]
	AddHost       = "add_host"       // node [type]; adds a node that can host it, and nests it there
	MakeOptional  = "make_optional"  // node [name]; an input of 0 or 1 decides whether it exists (2.0)
	MakeRepeated  = "make_repeated"  // node [name]; an integer input is its count (2.0)
	Move          = "move"           // positions | node at
	Place         = "place"          // positions; only for nodes that have none, and not a step of undo
	Arrange       = "arrange"        // [nodes]; forgets positions, so that the automatic layout applies
)

// Operations on requirements.
const (
	Connect     = "connect"          // node target [requirement capability relationship]; none: the first that fits
	Reconnect   = "reconnect"        // node requirement target [index]
	Disconnect  = "disconnect"       // node requirement [index] | node target [requirement]
	SetDangling = "set_dangling"     // node requirement [index type capability filter]; an index past the last adds one
	SetFilter   = "set_filter"       // node [filter], for a "select" node; or the kind "substitution" [filter]
	SetRelation = "set_relationship" // node requirement [index relationship]
)

// Operations on values. A property is the node's; with capability, that capability's; with requirement
// [index], that relationship's; with kind and name in place of node, that group's or policy's.
const (
	SetProperty     = "set_property"      // node property value [path scope]
	UnsetProperty   = "unset_property"    // node property [path scope]
	PropertyToInput = "property_to_input" // node property [path name scope]
	SetArtifact     = "set_artifact"      // node name [value]; no value removes it
	SetOperation    = "set_operation"     // node interface name [value]; no value removes it
)

// Operations on any definition: inputs with their metadata hints, outputs, groups, policies,
// substitution mappings, types. Keys are TOSCA's own. For example
//
//	{"op":"add","kind":"input","name":"port","value":{"type":"integer","default":80}}
//	{"op":"set","kind":"input","name":"port","path":["metadata","label"],"value":"Port"}
//	{"op":"add","kind":"node_type","name":"Shop","value":{"derived_from":"WebApplication"}}
//	{"op":"set","kind":"group","name":"web","path":["members"],"value":["a","b"]}
const (
	Add            = "add"             // kind name value; refused if the name is taken
	Set            = "set"             // kind [name path] value [scope]; a position past a list's end appends
	Unset          = "unset"           // kind [name] path [scope]
	Rename         = "rename"          // kind name to; references follow
	RenameKey      = "rename_key"      // kind [name] path to [scope]; only that key changes
	Delete         = "delete"          // kind name; references go too, and an input's uses take its default
	Reorder        = "reorder"         // kind name [before]
	SetConstraints = "set_constraints" // kind name [path filter]; replaces constraints, or the validation clause
	AddImport      = "add_import"      // import [name, its namespace]
)

// Operations on files, and on the log.
const (
	AddFile    = "add_file"    // file [text | data]; refused if it exists
	WriteFile  = "write_file"  // file text | data; adds or replaces
	RenameFile = "rename_file" // file to; imports and artifacts follow
	DeleteFile = "delete_file" // file
	SetEntry   = "set_entry"   // file
	Batch      = "batch"       // ops [scope]; all or none, and one step of undo
	Undo       = "undo"
	Redo       = "redo"
	Restore    = "restore" // revision
)

// Refusal says why an operation was not applied.
type Refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Message }

// The codes of a Refusal.
const (
	Invalid = "invalid" // the operation is malformed, or breaks a rule of TOSCA
	Gone    = "gone"    // what it names is not there (any more)
	Shared  = "shared"  // the value comes from an anchor: ask, then send it again with a scope
	Broken  = "broken"  // the source is not YAML at the moment
)

// Refuse returns a *Refusal with one of those codes.
func Refuse(code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}
