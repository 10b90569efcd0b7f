package catalog_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"libretto/catalog"
	"libretto/catalog/catalogtest"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

const server = `tosca_definitions_version: tosca_simple_yaml_1_3
metadata: {display_name: Café server, tag: beta}
description: A *plain* server.
topology_template:
  inputs:
    cpus: {type: integer, default: 2, constraints: [in_range: [1, 8]]}
  node_templates:
    vm:
      type: tosca.nodes.Compute
      capabilities: {host: {properties: {num_cpus: {get_input: cpus}}}}
`

func edited(old, now string) string { return strings.Replace(server, old, now, 1) }

type fixture struct {
	*testing.T
	*catalog.Catalog
	db                 *store.DB
	library            *library.Library
	consumer, designer auth.Actor
	reviewer           auth.Actor
}

func setUp(t *testing.T) fixture {
	t.Parallel()
	db := storetest.Open(t)
	lib := library.New(db)
	return fixture{
		T: t, Catalog: catalog.New(db, lib), db: db, library: lib,
		consumer: authtest.User(t, db, "carl", auth.Consumer),
		designer: authtest.User(t, db, "dana", auth.Designer),
		reviewer: authtest.User(t, db, "rita", auth.Reviewer),
	}
}

func (f fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) refused(err error, kind fault.Kind, words string) {
	f.Helper()
	if !fault.Is(err, kind) || !strings.Contains(err.Error(), words) {
		f.Fatalf("got %v (kind %d), want kind %d with %q", err, fault.KindOf(err), kind, words)
	}
}

func (f fixture) submit(number, source string) (*catalog.Version, error) {
	return f.Submit(f.Context(), f.designer, catalogtest.Submission("vm", number, source))
}

func (f fixture) approve(number string) error {
	return f.Approve(f.Context(), f.reviewer, "vm", number, catalog.Verdict{})
}

func (f fixture) publish(number, source string) *catalog.Version {
	f.Helper()
	v, err := f.submit(number, source)
	f.ok(err)
	f.ok(f.approve(v.Number))
	return v
}

func (f fixture) search(actor auth.Actor, q catalog.Query) (slugs []string) {
	f.Helper()
	found, err := f.Search(f.Context(), actor, q)
	f.ok(err)
	for _, it := range found.Items {
		slugs = append(slugs, it.Slug)
	}
	return slugs
}

func TestLifecycle(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	v, err := f.submit("1.0.0", server)
	f.ok(err)
	_, err = f.Open(ctx, f.consumer, "vm", "1.0.0")
	f.refused(err, fault.NotFound, "no item")
	_, err = f.OpenForOrder(ctx, f.reviewer, "vm", "1.0.0")
	f.refused(err, fault.Conflict, "in review")
	f.refused(f.Approve(ctx, f.designer, "vm", "1.0.0", catalog.Verdict{}), fault.Forbidden, "reviewer role")
	f.ok(f.approve("1.0.0"))
	f.refused(f.approve("1.0.0"), fault.Conflict, "is published")
	_, err = f.submit("1.0.0", server)
	f.refused(err, fault.Conflict, "never changes")

	f.publish("1.1.0", server)
	current := func() string {
		r, err := f.OpenForOrder(ctx, f.consumer, "vm", "")
		f.ok(err)
		return r.Version.Number + " " + string(r.Version.State)
	}
	f.ok(f.Mark(ctx, f.designer, "vm", "1.1.0", catalog.Deprecate, "It leaks."))
	if got := current(); got != "1.0.0 published" {
		t.Errorf("beside a deprecated version, the current one is %s", got)
	}
	f.ok(f.Mark(ctx, f.designer, "vm", "1.0.0", catalog.Retire, ""))
	if got := current(); got != "1.1.0 deprecated" {
		t.Errorf("beside a retired version, the current one is %s", got)
	}
	f.ok(f.Mark(ctx, f.reviewer, "vm", "1.1.0", catalog.Retire, ""))
	_, err = f.OpenForOrder(ctx, f.consumer, "vm", "")
	f.refused(err, fault.Conflict, "takes no new orders")
	if found := f.search(f.consumer, catalog.Query{}); found != nil {
		t.Errorf("the search finds the retired %v", found)
	}
	// A service's version outlives its retirement, and a restart.
	r, err := catalog.New(f.db, library.New(f.db)).Release(ctx, v.ID)
	f.ok(err)
	if string(r.Bundle.Files["service.yaml"]) != server || r.Form.Field("cpus") == nil {
		t.Error("the retired version has lost its content")
	}

	entries, _, err := audit.List(ctx, f.db, auth.System(), audit.Filter{Text: "vm"})
	f.ok(err)
	var actions []string
	for _, e := range slices.Backward(entries) {
		actions = append(actions, strings.TrimPrefix(e.Action, "version."))
	}
	if got := strings.Join(actions, " "); got != "submit approve submit approve deprecate retire retire" {
		t.Errorf("the audit log has: %s", got)
	}
}

func TestWhatIsApprovedIsWhatWasReviewed(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	first, err := f.submit("1.0.0", server)
	f.ok(err)
	_, err = f.submit("1.0.0", edited("8]", "9]"))
	f.refused(err, fault.Conflict, "in review already")
	f.refused(f.RequestChanges(ctx, f.reviewer, "vm", "1.0.0", catalog.Verdict{}), fault.Invalid, "Say what")
	f.ok(f.RequestChanges(ctx, f.reviewer, "vm", "1.0.0", catalog.Verdict{Comment: "Allow 16."}))
	f.refused(f.approve("1.0.0"), fault.Conflict, "waiting for changes")

	second, err := f.submit("1.0.0", edited("8]", "16]"))
	f.ok(err)
	f.refused(f.Approve(ctx, f.reviewer, "vm", "1.0.0", catalog.Verdict{Digest: first.Digest}), fault.Conflict, "submitted again")
	r, err := f.Review(ctx, f.reviewer, "vm", "1.0.0")
	f.ok(err)
	if len(r.Notes) != 3 || len(r.SinceLastRound) != 1 || !strings.Contains(r.SinceLastRound[0].Unified, "16]") {
		t.Errorf("the second round shows %v and %v", r.Notes, r.SinceLastRound)
	}
	f.ok(f.Approve(ctx, f.reviewer, "vm", "1.0.0", catalog.Verdict{Digest: second.Digest}))
}

func TestVersionsPinTheLibrary(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	add := func(port string) {
		types := "tosca_definitions_version: tosca_simple_yaml_1_3\nnode_types:\n  App: {derived_from: tosca.nodes.Root, properties: {port: {type: integer, default: " + port + "}}}\n"
		_, err := f.library.Add(ctx, auth.System(), library.Upload{FileName: "types.yaml", Data: []byte(types), Replace: true})
		f.ok(err)
	}
	const app = "tosca_definitions_version: tosca_simple_yaml_1_3\nimports: [types.yaml]\ntopology_template: {node_templates: {app: {type: App}}}\n"
	add("80")
	_, err := f.submit("1.0.0", app)
	f.ok(err)
	add("81")
	f.ok(f.approve("1.0.0"))
	r, err := catalog.New(f.db, library.New(f.db)).Open(ctx, f.consumer, "vm", "")
	f.ok(err)
	if port := r.Template.Nodes.Get("app").Property("port").String(); port != "80" {
		t.Errorf("the published port is %s", port)
	}
	p, err := f.Propose(ctx, f.designer, catalogtest.Submission("vm", "", app))
	f.ok(err)
	if len(p.Changes) != 1 || p.Changes[0].String() != "import types.yaml has changed in the library" {
		t.Errorf("the next submission's changes are %v", p.Changes)
	}
}

func TestOwnWork(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	admin := authtest.User(t, f.db, "ada", auth.Admin)
	own := func(actor auth.Actor, slug string) error {
		_, err := f.Submit(ctx, actor, catalogtest.Submission(slug, "1.0.0", server))
		f.ok(err)
		return f.Approve(ctx, actor, slug, "1.0.0", catalog.Verdict{})
	}
	f.ok(own(f.reviewer, "only-reviewer"))
	f.refused(own(admin, "admin-beside-reviewer"), fault.Forbidden, "another reviewer")
	authtest.User(t, f.db, "rob", auth.Reviewer)
	f.refused(own(f.reviewer, "one-of-two"), fault.Forbidden, "another reviewer")

	other := authtest.User(t, f.db, "dirk", auth.Designer)
	f.refused(f.Withdraw(ctx, other, "one-of-two", "1.0.0", catalog.Verdict{}), fault.Forbidden, "Only rita")
	f.refused(f.Mark(ctx, other, "only-reviewer", "1.0.0", catalog.Retire, ""), fault.Forbidden, "Only rita")
	f.refused(f.SetAudience(ctx, other, "only-reviewer", catalog.Audience{}), fault.Forbidden, "Only rita")
	_, err := f.Publish(ctx, f.reviewer, catalogtest.Submission("unreviewed", "", server))
	f.refused(err, fault.Forbidden, "admin role")
}

func TestNumbers(t *testing.T) {
	f := setUp(t)
	f.publish("1.2.3", server)
	for source, want := range map[string]string{
		edited("plain", "simple"): "1.2.4", edited("8]", "64]"): "1.3.0", edited("8]", "4]"): "2.0.0",
	} {
		p, err := f.Propose(t.Context(), f.designer, catalogtest.Submission("vm", "", source))
		f.ok(err)
		if p.Next != want || p.Refusal != nil {
			t.Errorf("for %v, proposed %s and not %s: %v", p.Changes, p.Next, want, p.Refusal)
		}
	}
	for number, words := range map[string]string{
		"1.3.0": "input cpus now allows up to 4", "1.2.4": "such as 2.0.0", "0.9.0": "lower than every", "2": "three numbers", "2.0.0-rc1": "three numbers",
	} {
		_, err := f.submit(number, edited("8]", "4]"))
		f.refused(err, fault.Invalid, words)
	}

	// Each is compatible with 1.2.3, but the later is not with the earlier.
	_, err := f.submit("1.4.0", edited("8]", "16]"))
	f.ok(err)
	f.publish("1.3.0", edited("8]", "64]"))
	f.refused(f.approve("1.4.0"), fault.Invalid, "breaks orders of 1.3.0")

	f.publish("2.0.0", edited("8]", "4]"))
	f.publish("1.3.1", edited("8]", "64]")) // an older line can still be mended
}

func TestUnfitSubmissions(t *testing.T) {
	f := setUp(t)
	for source, words := range map[string]string{
		edited("nodes.Compute", "nodes.Compte"):      "service.yaml:9:",
		edited("tag: beta", "parents: [other.yaml]"): "add-on",
		"tosca_definitions_version: tosca_2_0\n":     "no nodes",
	} {
		_, err := f.submit("1.0.0", source)
		f.refused(err, fault.Invalid, words)
	}
	for _, slug := range []string{"", "A", "a/b", "-a", strings.Repeat("a", catalog.MaxSlug+1)} {
		_, err := f.Submit(t.Context(), f.designer, catalogtest.Submission(slug, "1.0.0", server))
		f.refused(err, fault.Invalid, "item: Name the item")
	}
}

func TestOneOfManyConcurrentDecisionsWins(t *testing.T) {
	f := setUp(t)
	_, err := f.submit("1.0.0", server)
	f.ok(err)
	results := make([]error, 8)
	var group sync.WaitGroup
	for i := range results {
		replica := catalog.New(f.db, f.library)
		decide := []func(context.Context, auth.Actor, string, string, catalog.Verdict) error{replica.Approve, replica.Withdraw}[i%2]
		group.Go(func() { results[i] = decide(t.Context(), f.reviewer, "vm", "1.0.0", catalog.Verdict{}) })
	}
	group.Wait()
	if won := slices.DeleteFunc(results, func(err error) bool { return fault.Is(err, fault.Conflict) }); len(won) != 1 || won[0] != nil {
		t.Errorf("apart from conflicts, the results are %v", won)
	}
}

func TestHiddenItemsStayHidden(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	team := authtest.Team(t, f.db, "Finance")
	member, outsider := authtest.User(t, f.db, "mia", auth.Consumer, team), authtest.User(t, f.db, "otto", auth.Designer)
	f.publish("1.0.0", server+"  substitution_mappings: {node_type: tosca.nodes.Compute}\n")
	f.refused(f.SetAudience(ctx, f.designer, "vm", catalog.Audience{Teams: []string{"nobody"}}), fault.Invalid, "no team")

	check := func(actor auth.Actor, sees, substitutes bool) {
		t.Helper()
		found, err := f.Search(ctx, actor, catalog.Query{})
		f.ok(err)
		_, missing := f.Open(ctx, actor, "vm", "1.0.0")
		offered, err := f.Substitutes(ctx, actor)
		f.ok(err)
		counted := found.Total+len(found.Categories)+len(found.Tags) > 0
		if counted != sees || fault.Is(missing, fault.NotFound) == sees || (len(offered) == 1) != substitutes {
			t.Errorf("%s finds %+v, opens with %v, and has %d substitutes", actor.Name, found, missing, len(offered))
		}
		for _, r := range offered {
			if called := r.AsSubstitute().String(); called != r.Item.Name+" 1.0.0" {
				t.Errorf("a plan calls %q %q", r.Item.Name, called)
			}
		}
	}
	f.ok(f.SetAudience(ctx, f.designer, "vm", catalog.Audience{Teams: []string{"finance"}}))
	check(member, true, true)
	check(f.designer, true, true)
	check(f.reviewer, true, true)
	check(f.consumer, false, false)
	check(outsider, false, false)
	p, err := f.Propose(ctx, outsider, catalogtest.Submission("vm", "", server))
	f.ok(err)
	f.refused(p.Refusal, fault.Invalid, "is taken")
	if p, err = f.Propose(ctx, outsider, catalogtest.Submission("copy", "", server)); err != nil || len(p.Similar) > 0 {
		t.Errorf("an outsider is told of %v, %v", p.Similar, err)
	}

	f.ok(f.SetAudience(ctx, f.designer, "vm", catalog.Audience{BuildingBlock: true}))
	check(f.consumer, false, true)
	check(outsider, true, true)
}

func TestSearch(t *testing.T) {
	f := setUp(t)
	for slug, metadata := range map[string]string{
		"cafe":  "display_name: Café server, tag: beta",
		"db":    "display_name: Database, category: Data, keywords: [postgres, sql]",
		"first": "template_name: Zebra, order: 1, summary: Beside a database.",
	} {
		catalogtest.Publish(t, f.Catalog, slug, edited("display_name: Café server, tag: beta", metadata))
	}
	for q, want := range map[catalog.Query]string{
		{}: "first cafe db", {Text: " CAFE  ser"}: "cafe", {Text: "data"}: "db first", {Text: "gres"}: "db", {Text: "%"}: "",
		{Text: "plain"}: "cafe db", {Category: "Compute"}: "first cafe", {Tag: "beta"}: "cafe", {Page: 1 << 60}: "",
	} {
		if got := strings.Join(f.search(f.consumer, q), " "); got != want {
			t.Errorf("%+v finds %q, want %q", q, got, want)
		}
	}
	f.ok(f.Mark(t.Context(), f.reviewer, "first", "1.0.0", catalog.Deprecate, ""))
	if got := strings.Join(f.search(f.consumer, catalog.Query{}), " "); got != "cafe db first" {
		t.Errorf("with the first deprecated, the order is %q", got)
	}
	it, err := f.Item(t.Context(), f.consumer, "cafe")
	if err != nil || it.Summary != "A plain server." {
		t.Errorf("the summary is %q, %v", it.Summary, err)
	}
}

func TestOneMoreCopyIsNoticed(t *testing.T) {
	f := setUp(t)
	catalogtest.Sprawl(t, f.Catalog, 3, 2)
	p, err := f.Propose(t.Context(), f.designer, catalogtest.Submission("new", "", catalogtest.Variant(1, 7)))
	f.ok(err)
	if len(p.Similar) != 2 || !strings.HasPrefix(p.Similar[0].Slug, "t1-") || !strings.HasPrefix(p.Similar[1].Slug, "t1-") {
		t.Errorf("similar are %v", p.Similar)
	}
	v, err := f.submit("", catalogtest.Variant(1, 7))
	if err != nil || len(v.Warnings) != 1 || !strings.Contains(v.Warnings[0], "nearly the same as t1-") {
		t.Errorf("the submission gives %+v, %v", v, err)
	}
}

func TestAnItemKeepsTheNameThatItWasGiven(t *testing.T) {
	f := setUp(t)
	s := catalogtest.Submission("vm", "", server)
	s.Name = "Our server"
	_, err := f.Publish(t.Context(), auth.System(), s)
	f.ok(err)
	if name := f.publish("", edited("plain", "simple")).Listing.Name; name != "Our server" {
		t.Errorf("the next version is called %q", name)
	}
	if name := f.publish("", edited("Café", "Tea")).Listing.Name; name != "Tea server" {
		t.Errorf("the retitled version is called %q", name)
	}
}

func TestAMergerIsNoCopyOfItsMembers(t *testing.T) {
	f := setUp(t)
	catalogtest.Publish(t, f.Catalog, "plain", server)
	for source, want := range map[string]int{server: 1, edited("tag: beta", `presets: "{plain: {values: {cpus: 2}}}"`): 0} {
		p, err := f.Propose(t.Context(), f.designer, catalogtest.Submission("new", "", source))
		if err != nil || p.Refusal != nil || len(p.Similar) != want {
			t.Errorf("got %+v, %v for\n%s", p, err, source)
		}
	}
}
