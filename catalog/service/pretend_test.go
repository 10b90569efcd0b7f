package service

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"libretto/catalog/targets"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/portaltest"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// A pretend target lets tests decide when its calls hang or fail, which the real servers cannot.
// Its translation is a line for each node. It cannot realise version 9, nor change to
// version 11, fails on version 13, and loses data with any change of version.
type pretend struct {
	mu      sync.Mutex
	stacks  map[string]string // documents, by service
	calls   map[string]int
	drifted bool
	// before runs ahead of each call, and its error is the call's.
	before func(ctx context.Context, call string) error
}

func (*pretend) Name() string  { return "pretend" }
func (*pretend) Title() string { return "Pretend" }

func (p *pretend) Open(credentials []byte) (target.Driver, error) {
	switch strings.TrimSpace(string(credentials)) {
	case "open sesame":
		return p, nil
	case "elsewhere":
		return &pretend{calls: map[string]int{}}, nil
	}
	return nil, fault.New(fault.Invalid, "These are no credentials.")
}

func (*pretend) Translate(req target.Request) (*target.Translation, error) {
	t := &target.Translation{Private: req.Offer}
	for _, n := range req.Plan.Nodes {
		if n.State != "" {
			continue
		}
		version := tosca.Format(n.Properties["version"])
		if t.Document = fmt.Appendf(t.Document, "%s %s\n", n.ID, version); version == "9.0" {
			t.Gaps = append(t.Gaps, target.Gap{Severity: target.Unrealisable, Node: n.ID, Message: "That is too old."})
		}
	}
	return t, nil
}

func (p *pretend) locked(fn func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fn()
}

func (p *pretend) intercept(before func(ctx context.Context, call string) error) {
	p.locked(func() { p.before = before })
}

func (p *pretend) call(ctx context.Context, name string, effect func()) error {
	var before func(context.Context, string) error
	p.locked(func() {
		p.calls[name]++
		before = p.before
	})
	if before != nil {
		if err := before(ctx, name); err != nil {
			return err
		}
	}
	p.locked(effect)
	return nil
}

func (p *pretend) count(call string) (n int) {
	p.locked(func() { n = p.calls[call] })
	return n
}

func (p *pretend) stack(id string) (document string) {
	p.locked(func() { document = p.stacks[id] })
	return document
}

// Test finds another offer each time.
func (p *pretend) Test(ctx context.Context) (*target.Connection, error) {
	err := p.call(ctx, "test", func() {})
	return &target.Connection{Summary: "Signed in.", Offer: json.RawMessage(fmt.Sprint(p.count("test")))}, err
}

func (p *pretend) Apply(ctx context.Context, s target.Service, t *target.Translation) error {
	return p.call(ctx, "apply", func() { p.stacks[s.ID] = string(t.Document) })
}

func (p *pretend) Repair(ctx context.Context, _ target.Service, _ *target.Translation) error {
	return p.call(ctx, "repair", func() { p.drifted = false })
}

func (p *pretend) Observe(ctx context.Context, s target.Service, t *target.Translation) (*target.Status, error) {
	status := &target.Status{Phase: target.Pending, Nodes: map[string]target.NodeStatus{}, Attributes: map[string]map[string]any{}}
	return status, p.call(ctx, "observe", func() {
		if p.stacks[s.ID] != string(t.Document) {
			return
		}
		status.Phase = target.Ready
		for line := range strings.Lines(string(t.Document)) {
			node, version, _ := strings.Cut(strings.TrimSpace(line), " ")
			status.Nodes[node], status.Attributes[node] = target.NodeStatus{Phase: target.Ready}, values{"address": "10.0.0.7"}
			if version == "13.0" {
				status.Phase, status.Reason = target.Failed, "The stack has failed."
				status.Nodes[node] = target.NodeStatus{Phase: target.Failed, Reason: "Unlucky."}
			}
		}
	})
}

func (*pretend) Losses(from, to *target.Translation) ([]target.Finding, error) {
	if strings.HasPrefix(string(from.Document), "db") && string(from.Document) != string(to.Document) {
		return []target.Finding{{Node: "db[0]", Message: "Its disk is wiped."}}, nil
	}
	return nil, nil
}

func (*pretend) Obstacles(_, to *target.Translation) ([]target.Finding, error) {
	if strings.Contains(string(to.Document), " 11.0") {
		return []target.Finding{target.Shrunk("db[0]")}, nil
	}
	return nil, nil
}

func (p *pretend) Holds(ctx context.Context, s target.Service) (held bool, err error) {
	err = p.call(ctx, "holds", func() { held = p.stacks[s.ID] != "" })
	return held, err
}

func (p *pretend) Drift(ctx context.Context, _ target.Service, _ *target.Translation) (found []target.Finding, err error) {
	err = p.call(ctx, "drift", func() {
		if p.drifted {
			found = []target.Finding{{Node: "db[0]", Message: "It is gone."}}
		}
	})
	return found, err
}

func (p *pretend) Remove(ctx context.Context, s target.Service) (gone bool, err error) {
	err = p.call(ctx, "remove", func() {
		gone = p.stacks[s.ID] == ""
		delete(p.stacks, s.ID)
	})
	return gone, err
}

// withCloud gives ann's team the pretend target, as "cloud".
func (w *world) withCloud() *world {
	w.t.Helper()
	_, err := w.targets.Add(w.t.Context(), w.admin, targets.Settings{Name: "cloud", Kind: "pretend", Credentials: []byte("open sesame")})
	w.ok(err)
	w.ok(w.targets.Give(w.t.Context(), w.admin, "cloud", "red", targets.Scope{}))
	return w
}

// background runs the services' background work, much faster than usual, until stop is called or the test ends.
func (w *world) background() (stop func()) {
	s := w.Services
	s.worker.pace = pace{lease: 2 * time.Second, soonest: 4 * time.Millisecond, latest: 40 * time.Millisecond, patience: time.Minute, doubt: 300 * time.Millisecond}
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	w.t.Cleanup(stop)
	return stop
}

func (w *world) launch(item, name string, inputs values) *Detail {
	w.t.Helper()
	d, err := w.Order(w.t.Context(), w.ann, Order{Item: item, Name: name, Inputs: inputs, Target: "cloud"})
	w.ok(err)
	return d
}

// settled waits until the target is done with a service, which must then be in a state.
func (w *world) settled(d *Detail, state target.State) *Detail {
	w.t.Helper()
	portaltest.Eventually(w.t, "the target is done", func() bool {
		d = w.get(d)
		return d.Deployment == nil || !d.Deployment.Busy
	})
	if d.State != state {
		w.t.Fatalf("%s is %s, want %s: %+v", d.Name, d.State, state, d.Deployment)
	}
	return d
}

func (w *world) act(actor auth.Actor, d *Detail, action Action) *Detail {
	w.t.Helper()
	d, err := w.Act(w.t.Context(), actor, d.ID, action)
	w.ok(err)
	return d
}
