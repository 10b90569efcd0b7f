package target

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"libretto/internal/plan"
)

// A Kind is a sort of target, such as Heat or Kubernetes.
type Kind interface {
	// Name is how flags, URLs and the database call the kind: "heat".
	Name() string
	// Title is how people call it: "OpenStack Heat".
	Title() string
	// Translate needs no target and no network, and gives the same result for
	// the same request. What it cannot realise is among the Gaps.
	Translate(Request) (*Translation, error)
	// Open checks the form of credentials (a clouds.yaml, a kubeconfig), and
	// connects to nothing yet. Its error is a fault.Invalid that quotes no secret.
	Open(credentials []byte) (Driver, error)
}

// A Request says what to translate, and for where. Only Plan is needed.
type Request struct {
	// Plan comes straight from plan.Make, not from JSON, with its secrets still
	// marked. It must be made without Request.Reported: the target has to see
	// where a value comes from, not what it was last time.
	Plan    *plan.Plan
	Service Service
	// Offer is Connection.Offer, from the last test of the target.
	Offer json.RawMessage
}

// A Service is whom a translation is for. All that a driver makes is named and
// marked after ID, and it touches nothing that lacks the mark.
type Service struct {
	ID   string `json:"id"`   // stable for life; empty in a preview
	Name string `json:"name"` // for people; no identity depends on it
	// Namespaces are those that the target gives the service's team, its
	// default first. Only Kubernetes has them.
	Namespaces []string `json:"namespaces,omitempty"`
	// ClusterWide lets the service make Kubernetes objects that are in no namespace.
	ClusterWide bool `json:"cluster_wide,omitempty"`
}

// A Translation is a plan in a target's own language: the desired state that a
// Driver applies. It survives JSON, and must be encrypted when it is stored.
// To roll back is to apply an earlier one.
type Translation struct {
	// Document is YAML for preview and download. It holds no secret.
	Document []byte `json:"document"`
	// Files has the same by file name, where the target takes it better in parts.
	Files map[string][]byte `json:"files,omitempty"`
	// Private is whatever else the kind's driver needs, such as the values of
	// the secrets. It is never shown.
	Private json.RawMessage `json:"private,omitempty"`
	Gaps    []Gap           `json:"gaps,omitempty"`
}

// Realisable reports whether a driver can apply the translation.
func (t *Translation) Realisable() bool {
	return !slices.ContainsFunc(t.Gaps, Gap.Blocks)
}

// Digest tells translations apart, also by their secrets. Since a weak secret
// could be guessed from it, it goes only where the secrets go too.
func (t *Translation) Digest() string {
	sum := sha256.New()
	sum.Write(t.Document)
	sum.Write(t.Private)
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// Severity says what a Gap means for an order.
type Severity string

// The severities.
const (
	// Unrealisable is for a part that the document lacks, since the target has
	// nothing like it.
	Unrealisable Severity = "unrealisable"
	// Incomplete is for a part that the document has, but that needs more
	// before it works as it should, such as a script that was not at hand.
	Incomplete Severity = "incomplete"
	// Note is for a detail that is left out or done another way, and without
	// which the service still works.
	Note Severity = "note"
)

// A Gap is something of a plan that its translation does not realise.
type Gap struct {
	Severity Severity `json:"severity"`
	// Node is the id of the node concerned, or empty for the service as a whole.
	Node string `json:"node,omitempty"`
	// Message is a sentence that consumers read too: no TOSCA word, no secret.
	Message string `json:"message"`
	// Input names the input, if all that the gap says is that it has no value yet.
	Input string `json:"input,omitempty"`
}

// Blocks reports whether the gap rules out an order on the target.
func (g Gap) Blocks() bool { return g.Severity != Note }

func (g Gap) String() string {
	if g.Node == "" {
		return g.Message
	}
	return g.Node + ": " + g.Message
}

// Gaps collects gaps, each once. The zero value is ready for use.
type Gaps struct {
	List []Gap
	seen map[Gap]bool
}

// Add notes a gap.
func (g *Gaps) Add(severity Severity, node, format string, args ...any) {
	g.Put(Gap{Severity: severity, Node: node, Message: fmt.Sprintf(format, args...)})
}

// Put notes a gap that is already made.
func (g *Gaps) Put(gap Gap) {
	if g.seen[gap] {
		return
	}
	if g.seen == nil {
		g.seen = map[Gap]bool{}
	}
	g.seen[gap], g.List = true, append(g.List, gap)
}
