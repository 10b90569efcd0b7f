package heat

import (
	"context"
	"encoding/json"
	"slices"

	"libretto/internal/plan"
	"libretto/internal/target"
)

func (s *stack) phase() target.Phase {
	switch {
	case s.State.is("CHECK"):
		// A check changes nothing, and what it finds is drift.
		return target.Ready
	case s.State.busy(), s.State.is("INIT"):
		return target.Working
	case s.State.failed(), s.State.is("ROLLBACK"):
		return target.Failed
	case s.State.is("SUSPEND"):
		return target.Pending
	}
	return target.Ready
}

func (p part) phase() target.Phase {
	switch {
	case p.State.is("INIT"):
		return target.Pending
	case p.State.busy():
		return target.Working
	case p.State.failed():
		return target.Failed
	}
	return target.Ready
}

// Observe implements target.Driver.
func (d *driver) Observe(ctx context.Context, s target.Service, t *target.Translation) (*target.Status, error) {
	want, err := open(t)
	if err != nil {
		return nil, err
	}
	current, err := d.find(ctx, s)
	if err != nil {
		return nil, err
	}
	if current == nil || !current.has(t) || current.State.is("DELETE") {
		return &target.Status{Phase: target.Pending, Nodes: want.allIn(target.Pending)}, nil
	}
	status := &target.Status{Phase: current.phase()}
	if status.Phase == target.Ready {
		status.Nodes = want.allIn(target.Ready)
		return status, current.readOutputs(ctx, want, status)
	}
	parts, err := current.parts(ctx)
	if err != nil {
		return nil, err
	}
	if status.Phase == target.Failed {
		status.Reason = want.mask(current.Reason)
	}
	status.Nodes = want.progress(parts, status.Phase)
	return status, nil
}

func (w *desired) allIn(phase target.Phase) map[string]target.NodeStatus {
	nodes := map[string]target.NodeStatus{}
	for _, node := range w.Owners {
		nodes[node] = target.NodeStatus{Phase: phase}
	}
	for node := range w.Follows {
		nodes[node] = target.NodeStatus{Phase: phase}
	}
	return nodes
}

// progress gives each node the phase of its resources together.
func (w *desired) progress(parts []part, whole target.Phase) map[string]target.NodeStatus {
	nodes, listed := map[string]target.NodeStatus{}, map[string]bool{}
	add := func(node string, next target.NodeStatus) {
		so, started := nodes[node]
		switch {
		case !started, next.Phase == target.Failed:
			nodes[node] = next
		case so.Phase != target.Failed && so.Phase != next.Phase:
			nodes[node] = target.NodeStatus{Phase: target.Working}
		}
	}
	for _, p := range withoutEchoes(parts) {
		listed[p.Name] = true
		// A script is stored long before it runs, and says nothing of progress.
		if node := w.owner(p); node != "" && (p.Kind != "OS::Heat::SoftwareConfig" || p.State.failed()) {
			next := target.NodeStatus{Phase: p.phase()}
			if next.Phase == target.Failed {
				next.Reason = w.mask(p.Reason)
			}
			add(node, next)
		}
	}
	for name, node := range w.Owners {
		if _, seen := nodes[node]; !listed[name] && !seen {
			nodes[node] = target.NodeStatus{Phase: target.Pending}
		}
	}
	for node, status := range nodes {
		// Heat starts nothing more after a failure.
		if whole == target.Failed && status.Phase == target.Working {
			nodes[node] = target.NodeStatus{Phase: target.Pending}
		}
	}
	for node, machine := range w.Follows {
		nodes[node] = target.NodeStatus{Phase: target.Pending}
		if nodes[machine].Phase == target.Ready {
			nodes[node] = nodes[machine]
		}
	}
	return nodes
}

func (s *stack) readOutputs(ctx context.Context, want *desired, status *target.Status) error {
	var answer struct {
		Stack struct {
			Outputs []struct {
				Name  string          `json:"output_key"`
				Value json.RawMessage `json:"output_value"`
				Error string          `json:"output_error"`
			}
		}
	}
	if err := get(ctx, s.heat, s.url(), &answer); err != nil {
		return explain("Heat", err)
	}
	status.Attributes, status.Outputs = map[string]map[string]any{}, map[string]any{}
	for _, o := range answer.Stack.Outputs {
		if o.Error != "" {
			status.Reason = want.mask("Heat could not compute " + o.Name + ": " + o.Error)
			continue
		}
		var read struct{ Values plan.Values } // for its integers
		if err := json.Unmarshal(slices.Concat([]byte(`{"Values":{"value":`), o.Value, []byte("}}")), &read); err != nil {
			return target.Unavailable("Heat's answer cannot be read: %v", err)
		}
		v := read.Values["value"]
		if v != nil && slices.Contains(want.Outputs, o.Name) {
			status.Outputs[o.Name] = want.maskValue(v)
		}
		if nodes, ok := v.(map[string]any); ok && o.Name == attributesOutput {
			for node, attributes := range nodes {
				status.Attributes[node] = want.maskValues(attributes)
			}
		}
	}
	return nil
}

// maskValue is for a script that gives a secret back as its result. A short
// secret may be part of any address by chance, so only a longer one counts there.
func (w *desired) maskValue(v any) any {
	const telling = 8
	if text, ok := v.(string); ok && w.maskFrom(text, telling) != text {
		return plan.Mask
	}
	return v
}

func (w *desired) maskValues(attributes any) map[string]any {
	all, _ := attributes.(map[string]any)
	masked := make(map[string]any, len(all))
	for name, v := range all {
		if v != nil {
			masked[name] = w.maskValue(v)
		}
	}
	return masked
}
