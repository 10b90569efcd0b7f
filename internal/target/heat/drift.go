package heat

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"libretto/internal/pause"
	"libretto/internal/target"
)

// Drift implements target.Driver.
func (d *driver) Drift(ctx context.Context, s target.Service, t *target.Translation) ([]target.Finding, error) {
	want, err := open(t)
	if err != nil {
		return nil, err
	}
	current, err := d.find(ctx, s)
	switch {
	case err != nil:
		return nil, err
	case current == nil || current.State.is("DELETE"):
		return []target.Finding{{Message: "All of it has been deleted from the cloud. A repair sets it up anew, without its data."}}, nil
	case current.State.is("SUSPEND"):
		return []target.Finding{{Message: "It has been suspended in the cloud."}}, nil
	case current.State.busy() && !current.State.is("CHECK"):
		return nil, target.Unavailable("The stack is busy (%s).", current.State)
	}
	findings, err := current.edits(ctx, want)
	if err != nil {
		return nil, err
	}
	parts, err := d.check(ctx, s, current)
	if err != nil {
		return nil, err
	}
	for _, p := range withoutEchoes(parts) {
		if !p.State.failed() {
			continue
		}
		message := "It is not in order: " + want.mask(strings.TrimSuffix(p.Reason, ".")) + "."
		if p.isSpared() {
			message += " It holds data, so a repair does not replace it: it has to be put right in the cloud."
		}
		findings = append(findings, target.Finding{Node: want.owner(p), Message: message})
	}
	return findings, nil
}

// check has Heat ask the cloud about each resource. It leaves that out while
// some are marked as unhealthy, since a check would wipe those marks.
func (d *driver) check(ctx context.Context, s target.Service, current *stack) ([]part, error) {
	if !current.State.busy() {
		parts, err := current.parts(ctx)
		marked := slices.ContainsFunc(parts, func(p part) bool { return p.State.failed() })
		if err != nil || marked && current.State != "CHECK_FAILED" {
			return parts, err
		}
		if err := current.act(ctx, "check"); err != nil {
			return nil, err
		}
	}
	for wait := 100 * time.Millisecond; ; wait = min(2*wait, 3*time.Second) {
		if err := pause.For(ctx, wait); err != nil {
			return nil, err
		}
		now, err := d.find(ctx, s)
		switch {
		case err != nil:
			return nil, err
		case now == nil:
			return nil, target.Unavailable("The stack was deleted while it was being checked.")
		case !now.State.busy():
			return now.parts(ctx)
		}
	}
}

// documents returns the template that a stack has, and the one that it should have.
func (s *stack) documents(ctx context.Context, want *desired) (actual, wanted *document, err error) {
	if err := get(ctx, s.heat, s.url("template"), &actual); err != nil {
		return nil, nil, explain("Heat", err)
	}
	wanted, err = readDocument(want.main())
	return actual, wanted, err
}

// edits compares the stack's template and parameters with those that it was given.
func (s *stack) edits(ctx context.Context, want *desired) ([]target.Finding, error) {
	var environment struct{ Parameters map[string]any }
	if err := get(ctx, s.heat, s.url("environment"), &environment); err != nil {
		return nil, explain("Heat", err)
	}
	actual, wanted, err := s.documents(ctx, want)
	if err != nil {
		return nil, err
	}
	var findings []target.Finding
	for _, name := range sortedKeys(wanted.Resources) {
		found, exists := actual.Resources[name]
		finding := target.Finding{Node: want.Owners[name], Message: "It has been changed in the cloud."}
		if !exists {
			finding.Message = "A part of it has been removed in the cloud."
		}
		if !alike(found, wanted.Resources[name]) && !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	for _, name := range sortedKeys(actual.Resources) {
		if _, ours := wanted.Resources[name]; !ours {
			findings = append(findings, target.Finding{Message: "Someone has added " + name + " to it in the cloud. A repair deletes that."})
		}
	}
	for _, name := range sortedKeys(wanted.Parameters) {
		expected := wanted.value(name, want)
		if !alike(given(environment.Parameters[name], actual.Parameters[name].Default, expected), expected) && environment.Parameters[name] != "******" {
			findings = append(findings, target.Finding{Message: "Its setting " + name + " has been changed in the cloud."})
		}
	}
	return findings, nil
}

// alike compares data from YAML with data from JSON.
func alike(a, b any) bool {
	plain := func(v any) (decoded any) {
		text, _ := json.Marshal(v) // it has been decoded from text
		_ = json.Unmarshal(text, &decoded)
		return decoded
	}
	return reflect.DeepEqual(plain(a), plain(b))
}

// isSpared reports whether a part failed a check, holds data, and is still
// there: a machine that is switched off, say.
func (p part) isSpared() bool {
	reason := strings.ToLower(p.Reason)
	gone := slices.ContainsFunc([]string{"notfound", "not found", "not be found", "http 404"}, func(sign string) bool { return strings.Contains(reason, sign) })
	return p.State == "CHECK_FAILED" && storesData(p.Kind) && !gone
}

// spareData clears the marks for which the next update would replace stored data unasked.
func (s *stack) spareData(ctx context.Context, parts []part) error {
	for _, p := range parts {
		i := slices.IndexFunc(p.Links, func(l gophercloud.Link) bool { return l.Rel == "self" })
		if spared := p.isSpared() || p.isWrapper() && p.State == "CHECK_FAILED"; !spared || i < 0 {
			continue
		}
		// Behind a proxy, a link may name a host other than the catalog's.
		_, path, _ := strings.Cut(p.Links[i].Href, "/stacks/")
		body := map[string]any{"mark_unhealthy": false, "resource_status_reason": "Kept, since it holds data"}
		if _, err := s.heat.Patch(ctx, s.heat.ServiceURL("stacks", path), body, nil, &gophercloud.RequestOpts{OkCodes: []int{http.StatusOK}}); err != nil { //nolint:bodyclose // gophercloud closes it
			return explain("Heat", err)
		}
	}
	return nil
}
