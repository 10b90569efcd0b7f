// Package heat realises plans on OpenStack: it translates a plan into a Heat
// Orchestration Template (HOT), and keeps one stack for each service.
package heat

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"libretto/internal/target"
)

// Kind is the target.Kind for Heat.
type Kind struct{}

// Name implements target.Kind.
func (Kind) Name() string { return "heat" }

// Title implements target.Kind.
func (Kind) Title() string { return "OpenStack Heat" }

// mainFile is the name of the stack's own template among Translation.Files.
const mainFile = "main.yaml"

// private is what the driver needs beside the templates.
type private struct {
	// Parameters has the values of the hidden parameters.
	Parameters map[string]any `json:"parameters,omitempty"`
	// Owners has, by the name of a resource, the node that it realises.
	Owners map[string]string `json:"owners,omitempty"`
	// Follows has, for a node without a resource, the machine that it is on.
	Follows map[string]string `json:"follows,omitempty"`
	// Containers has, by resource, the names that containers are given.
	Containers map[string]string `json:"containers,omitempty"`
	// Waits is set if the plan waits for something to exist.
	Waits bool `json:"waits,omitempty"`
	// Outputs names those that the plan could not compute.
	Outputs []string `json:"outputs,omitempty"`
}

// Translate implements target.Kind.
func (Kind) Translate(req target.Request) (*target.Translation, error) {
	if req.Plan == nil || req.Plan.Template == nil {
		return nil, errors.New("a translation needs a plan that has just been made")
	}
	var offer Offer
	if len(req.Offer) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(req.Offer))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&offer); err != nil {
			return nil, fmt.Errorf("read the list of what the cloud has: %w", err)
		}
	}
	t := newTranslator(req.Plan, offer)
	// What one node asks of another is settled before any resource is written.
	t.planTasks()
	t.planBalancers()
	t.planEndpoints()
	t.planPolicies()
	for _, n := range t.nodes {
		t.realise(n)
	}
	t.realiseGroups()
	outputs := t.outputs()
	t.declareResults()
	t.checkTypes()
	return t.finish(t.assemble(outputs))
}

func (t *translator) finish(main *template) (*target.Translation, error) {
	t.checkOrder(main)
	result := &target.Translation{Document: main.write(inOneFile)}
	for _, g := range t.groups {
		if g.member == nil {
			continue
		}
		if result.Files == nil {
			result.Files = map[string][]byte{mainFile: main.write(inParts)}
		}
		result.Files[g.member.file] = g.member.write(inParts)
	}
	t.checkLimits(main, result.Document)

	p := private{Parameters: map[string]any{}, Owners: map[string]string{}, Follows: map[string]string{},
		Containers: t.containers, Waits: t.plan.Waits(), Outputs: t.computed}
	for _, parameter := range main.parameters {
		if parameter.secret != nil {
			p.Parameters[parameter.name] = parameter.secret
		}
	}
	for _, r := range t.resources {
		if r.owner != nil {
			p.Owners[r.name] = r.owner.ID
		}
	}
	for _, n := range t.nodes {
		if servers := t.serversOf(n); n.role == software && len(n.tasks) == 0 && len(servers) > 0 {
			p.Follows[n.ID] = servers[0].ID
		}
	}
	result.Gaps = t.gaps.List
	var err error
	result.Private, err = json.Marshal(p)
	return result, err
}
