package service

import (
	"os"
	"strings"
	"testing"

	"libretto/catalog"
	"libretto/catalog/inventory"
	"libretto/catalog/targets"
	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
	"libretto/internal/fault"
	"libretto/internal/library"
	"libretto/internal/secret"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
	"libretto/internal/tosca"
)

type values = map[string]any

// A world has the items db and app. ann and abe are one team, and bob is another.
type world struct {
	*Services
	t                    *testing.T
	cloud                *pretend
	admin, ann, abe, bob auth.Actor
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	db := storetest.Open(t)
	keeper, err := secret.New([]byte(t.Name()))
	if err != nil {
		t.Fatal(err)
	}
	lib := library.New(db)
	cloud := &pretend{stacks: map[string]string{}, calls: map[string]int{}}
	w := &world{t: t, cloud: cloud, Services: New(db, lib, catalog.New(db, lib), inventory.New(db, lib, keeper), targets.New(db, keeper, cloud), keeper)}
	red := authtest.Team(t, db, "red")
	w.admin = authtest.User(t, db, "admin", auth.Admin)
	w.ann, w.abe = authtest.User(t, db, "ann", auth.Consumer, red), authtest.User(t, db, "abe", auth.Designer, red)
	w.bob = authtest.User(t, db, "bob", auth.Consumer)
	w.publish("db", "1.0.0", "db.yaml")
	w.publish("app", "1.0.0", "app.yaml")
	return w
}

// restart forgets all that is only in memory.
func (w *world) restart() {
	w.Services = New(w.db, w.library, catalog.New(w.db, w.library), inventory.New(w.db, w.library, w.keeper), w.targets, w.keeper)
}

// bundle reads a file of testdata, with pairs of old and new text replaced.
func (w *world) bundle(file string, replacements ...string) tosca.Bundle {
	w.t.Helper()
	b := tosca.Bundle{Entry: file, Files: map[string][]byte{}}
	for _, name := range []string{file, "types.yaml"} {
		text, err := os.ReadFile("testdata/" + name)
		w.ok(err)
		b.Files[name] = []byte(strings.NewReplacer(replacements...).Replace(string(text)))
	}
	return b
}

func (w *world) publish(item, version, file string, replacements ...string) {
	w.t.Helper()
	_, err := w.catalog.Publish(w.t.Context(), w.admin, catalog.Submission{Item: item, Version: version, Bundle: w.bundle(file, replacements...)})
	w.ok(err)
}

func (w *world) exec(statement string, args ...any) {
	w.t.Helper()
	w.ok(w.db.Write(w.t.Context(), func(tx *store.Tx) error { return tx.Exec(w.t.Context(), statement, args...) }))
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) refused(err error, kind fault.Kind, words string) {
	w.t.Helper()
	if !fault.Is(err, kind) || !strings.Contains(err.Error(), words) {
		w.t.Fatalf("got %v (kind %d), want kind %d with %q", err, fault.KindOf(err), kind, words)
	}
}

func (w *world) try(actor auth.Actor, item, name string, inputs values) (*Detail, error) {
	return w.Order(w.t.Context(), actor, Order{Item: item, Name: name, Inputs: inputs})
}

// order returns the service as it is read back.
func (w *world) order(actor auth.Actor, item, name string, inputs values) *Detail {
	w.t.Helper()
	d, err := w.try(actor, item, name, inputs)
	w.ok(err)
	return w.get(d)
}

func (w *world) get(d *Detail) *Detail {
	w.t.Helper()
	d, err := w.Get(w.t.Context(), w.admin, d.ID)
	w.ok(err)
	return d
}

// tryChange bases the change on the service's latest revision.
func (w *world) tryChange(actor auth.Actor, d *Detail, c Change) (*Detail, error) {
	c.Revision = w.get(d).Revision
	return w.Change(w.t.Context(), actor, d.ID, c)
}

func (w *world) change(actor auth.Actor, d *Detail, c Change) *Detail {
	w.t.Helper()
	d, err := w.tryChange(actor, d, c)
	w.ok(err)
	return w.get(d)
}

func (w *world) notices(d *Detail) Notices {
	w.t.Helper()
	n, err := w.Notices(w.t.Context(), w.admin, w.get(d))
	w.ok(err)
	return n
}

func (w *world) names(actor auth.Actor, f Filter) string {
	w.t.Helper()
	var names []string
	for s, err := range w.All(w.t.Context(), actor, f) {
		w.ok(err)
		names = append(names, s.Name)
	}
	return strings.Join(names, ", ")
}

func (w *world) equal(got, want any) {
	w.t.Helper()
	if tosca.Format(got) != tosca.Format(want) {
		w.t.Fatalf("got %v, want %v", got, want)
	}
}

// chosen returns the name of the first node that a service has selected, or "".
func chosen(d *Detail) string {
	for _, sel := range d.Current.Plan.Selections {
		if len(sel.Chosen) > 0 {
			return sel.Chosen[0].Name
		}
	}
	return ""
}
