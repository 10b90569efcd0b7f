package service

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"libretto/catalog"
	"libretto/catalog/form"
	"libretto/catalog/inventory"
	"libretto/internal/audit"
	"libretto/internal/auth"
	"libretto/internal/fault"
	"libretto/internal/store"
	"libretto/internal/target"
)

func TestOrderIsRecordedAsEntered(t *testing.T) {
	w := newWorld(t)
	d := w.order(w.ann, "db", "  Orders ", values{"backed_up": false, "note": "", "seats": json.Number("9007199254740993"), "version": "1.10"})
	w.restart()
	d = w.get(d)
	w.equal(fmt.Sprint(d.Name, " ", d.Team.Name, " ", d.State, " ", d.Version), "Orders red recorded 1.0.0")
	w.equal(d.Current.Plan.Outputs["seats"], "9007199254740993")

	d = w.change(w.abe, d, Change{Kind: KindInputs, Inputs: values{"copies": int64(2)}})
	w.equal(fmt.Sprint(d.Current.Inputs), "map[backed_up:false copies:2 note: seats:9007199254740993 version:1.10]")
	d = w.change(w.abe, d, Change{Kind: KindInputs, Inputs: values{"note": nil}})
	w.equal(d.Current.Inputs["note"], "usual")

	_, err := w.Get(t.Context(), w.bob, d.ID)
	w.refused(err, fault.NotFound, "no such service")
}

func TestEveryFaultOfAnOrderIsNamed(t *testing.T) {
	w := newWorld(t)
	_, err := w.Order(t.Context(), w.bob, Order{Item: "db", Team: "red", Inputs: values{"seats": int64(0), "colour": "blue"}})
	for _, field := range []string{"name", "team", "inputs.seats", "inputs.colour"} {
		if fault.FieldsOf(err).Get(field) == "" {
			t.Errorf("no fault in %s: %v", field, err)
		}
	}
	w.ok(w.catalog.Mark(t.Context(), w.admin, "db", "1.0.0", catalog.Retire, "old"))
	_, err = w.try(w.bob, "db", "late", nil)
	w.refused(err, fault.Invalid, "takes no new orders")
	w.equal(w.names(w.admin, Filter{}), "")
}

// atOnce runs n calls together, and returns their errors.
func atOnce(n int, call func(i int) error) []error {
	errs := make([]error, n)
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { errs[i] = call(i) })
	}
	calls.Wait()
	return errs
}

func TestRepeatedOrderGivesOneService(t *testing.T) {
	w := newWorld(t)
	w.order(w.ann, "db", "db", values{"seats": int64(2)})
	// The second pair takes the last seat, so a repeat that was planned again would fail.
	for _, key := range []string{"", "k1"} {
		order := Order{Item: "app", Name: "shop" + key, Key: key}
		ids := make([]string, 8)
		for i, err := range atOnce(len(ids), func(i int) error {
			d, err := w.Order(t.Context(), w.ann, order)
			if err == nil {
				ids[i] = d.ID
			}
			return err
		}) {
			w.ok(err)
			w.equal(ids[i], ids[0])
		}
	}
	w.equal(w.names(w.ann, Filter{Item: "app"}), "shopk1, shop")

	_, err := w.Order(t.Context(), w.ann, Order{Item: "db", Name: "other", Key: "k1"})
	w.refused(err, fault.Conflict, "another request")
	_, err = w.Order(t.Context(), w.bob, Order{Item: "db", Name: "other", Key: "k1"})
	w.ok(err)
}

func TestSameOrderAfterRemovalIsNew(t *testing.T) {
	w := newWorld(t)
	first := w.order(w.ann, "db", "db", nil)
	w.change(w.ann, first, Change{Kind: KindRemove})
	second := w.order(w.ann, "db", "db", nil)
	if second.ID == first.ID || w.order(w.ann, "db", "db", nil).ID != second.ID {
		t.Error("the removed service stood for the new order, or its retry made a third")
	}
}

func TestConcurrentOrdersNeverOverAllocate(t *testing.T) {
	w := newWorld(t)
	db := w.order(w.ann, "db", "db", values{"seats": int64(3), "copies": int64(3)})
	accepted := 0
	for _, err := range atOnce(32, func(i int) error {
		_, err := w.try(w.ann, "app", fmt.Sprint("app ", i), nil)
		return err
	}) {
		if err == nil {
			accepted++
		} else {
			w.refused(err, fault.Invalid, "seats")
		}
	}
	w.equal(accepted, 9)
	for i := range 3 {
		node, err := w.inventory.Node(t.Context(), w.ann, inventory.NodeID(db.ID, fmt.Sprintf("db[%d]", i)))
		w.ok(err)
		w.equal(fmt.Sprint(node.Allocations[0].Taken, node.Dependants.Total), "3 3")
	}
}

func TestUnsharedNodesAreInvisibleToOtherTeams(t *testing.T) {
	w := newWorld(t)
	old := w.order(w.ann, "db", "confidential-old", values{"version": "9.6"})
	db := w.order(w.ann, "db", "confidential", nil)
	node := inventory.NodeID(db.ID, db.Current.Plan.Nodes[0].ID)

	for _, choices := range []map[string][]string{nil, {"app.database": {node}}} {
		_, err := w.Order(t.Context(), w.bob, Order{Item: "app", Name: "shop", Choices: choices})
		w.refused(err, fault.Invalid, "database")
		if text, _ := json.Marshal(err); strings.Contains(string(text)+err.Error(), "confidential") {
			t.Errorf("the refusal names another team's node: %s %v", text, err)
		}
	}
	_, err := w.inventory.Node(t.Context(), w.bob, node)
	w.refused(err, fault.NotFound, "no such node")
	listed, _, err := w.inventory.List(t.Context(), w.bob, inventory.Filter{})
	w.ok(err)
	w.equal(len(listed), 0)
	w.refused(w.Share(t.Context(), w.bob, db.ID, true), fault.NotFound, "no such service")

	w.ok(w.Share(t.Context(), w.ann, db.ID, true))
	shop := w.order(w.bob, "app", "bob's shop", nil)
	if text, _ := json.Marshal(shop.Current.Plan); strings.Contains(string(text), old.Name) || !strings.Contains(chosen(shop), "confidential") {
		t.Errorf("wrong plan: %s", text)
	}
	dependants, err := w.inventory.DependantsOf(t.Context(), w.ann, db.ID)
	w.ok(err)
	w.equal(fmt.Sprint(dependants.Total, len(dependants.Known)), "1 0")
	w.refused(w.Share(t.Context(), w.ann, db.ID, false), fault.Conflict, "must stay shared")
}

func TestNearMissesAndChoices(t *testing.T) {
	w := newWorld(t)
	w.order(w.ann, "db", "old", values{"version": "9.6"})
	_, err := w.try(w.ann, "app", "shop", nil)
	w.refused(err, fault.Invalid, "9.6")

	w.order(w.ann, "db", "first", nil)
	w.order(w.ann, "db", "second", nil)
	p, err := w.PreviewOrder(t.Context(), w.ann, Order{Item: "app", Name: "shop"})
	w.ok(err)
	matches := p.Plan().Selections[0].Matches
	w.equal(len(matches), 2)
	shop, err := w.Order(t.Context(), w.ann, Order{Item: "app", Name: "shop", Choices: map[string][]string{"app.database": {matches[1].Resource}}})
	w.ok(err)
	w.equal(chosen(shop), "second / db 1")

	// Its own seat counts as free when it asks for all three.
	shop = w.change(w.ann, shop, Change{Kind: KindInputs, Inputs: values{"seats": int64(3)}})
	w.equal(chosen(shop), "second / db 1")
}

func TestPolicyOrdersAnItemFirst(t *testing.T) {
	w := newWorld(t)
	w.publish("eager", "1.0.0", "app.yaml", "when_too_few: fail", `when_too_few: order, item: db, item_inputs: {seats: "2"}`)

	p, err := w.PreviewOrder(t.Context(), w.ann, Order{Item: "eager", Name: "one"})
	w.ok(err)
	w.equal(len(p.First), 1)
	_, err = w.try(w.ann, "eager", "picky", values{"oldest": "99.0"})
	w.refused(err, fault.Invalid, "does not fit")
	w.equal(w.names(w.ann, Filter{}), "")

	for _, name := range []string{"one", "two", "three"} {
		w.equal(w.order(w.ann, "eager", name, nil).State, target.Recorded)
	}
	w.equal(w.names(w.ann, Filter{Item: "db"}), "Database for three, Database for one")

	w.publish("loop", "1.0.0", "app.yaml", "when_too_few: fail", "when_too_few: order, item: loop")
	_, err = w.try(w.bob, "loop", "loop", nil)
	w.refused(err, fault.Invalid, "before itself")
}

func TestSecretsAreOnlyRevealed(t *testing.T) {
	const password, next = "hunter2-hunter2", "swordfish-swordfish"
	w := newWorld(t)
	w.publish("vault", "1.0.0", "db.yaml", "# more outputs", `url: {value: {$concat: ["db://", $get_input: password]}}`)
	d := w.order(w.ann, "vault", "vault", values{"password": password})
	w.equal(d.Current.Inputs["password"], form.Mask)
	app := w.order(w.ann, "app", "app", nil)
	d = w.change(w.ann, d, Change{Kind: KindInputs, Inputs: values{"seats": int64(5), "password": form.Mask}})

	revealed, err := w.Reveal(t.Context(), w.abe, d.ID)
	w.ok(err)
	w.equal(fmt.Sprint(revealed.Inputs, revealed.Outputs), "map[password:"+password+"] map[url:db://"+password+"]")
	_, err = w.Reveal(t.Context(), w.admin, d.ID)
	w.refused(err, fault.Forbidden, "Only members")
	entries, _, err := audit.List(t.Context(), w.db, w.admin, audit.Filter{Text: "service.reveal"})
	w.ok(err)
	w.equal(fmt.Sprint(len(entries), entries[0].Actor), "1abe")

	change := Change{Kind: KindInputs, Revision: d.Revision, Inputs: values{"password": next}}
	p, err := w.PreviewChange(t.Context(), w.ann, d.ID, change)
	w.ok(err)
	w.equal(len(p.Difference().Inputs), 1)
	stored := w.change(w.ann, d, change)
	_, difference, err := w.Revision(t.Context(), w.ann, d.ID, 3)
	w.ok(err)
	shown, err := json.Marshal([]any{d, app, stored, p.Inputs(), p.Plan(), p.Difference(), difference})
	w.ok(err)
	if all := string(shown) + w.dump(); strings.Contains(all, password) || strings.Contains(all, next) {
		t.Error("a secret is shown, or stored in the clear")
	}

	// A version that calls it no secret does not get it.
	w.publish("vault", "2.0.0", "db.yaml", "password: {type: string, required: false}\n    #", "password: {type: string, required: false, metadata: {secret: false}}\n    #")
	w.equal(w.change(w.ann, d, Change{Kind: KindUpgrade}).Current.Inputs["password"], nil)
}

// dump returns all that the tables of services hold.
func (w *world) dump() string {
	var all []string
	for _, query := range []string{
		`SELECT inputs || plan || note || COALESCE(secrets, '') FROM service_revisions`,
		`SELECT body FROM inventory_nodes`,
		`SELECT subject || detail FROM audit_log`,
	} {
		rows, err := store.Column[string](w.t.Context(), w.db, query)
		w.ok(err)
		all = append(all, rows...)
	}
	return strings.Join(all, "\n")
}

func TestCustomServiceKeepsItsDraft(t *testing.T) {
	w := newWorld(t)
	draft := func(actor auth.Actor, replacements ...string) (*Source, error) {
		return w.FromDraft(t.Context(), actor, catalog.Submission{DraftID: "d1", Bundle: w.bundle("db.yaml", replacements...)})
	}
	_, err := draft(w.ann)
	w.refused(err, fault.Forbidden, "designer")
	_, err = draft(w.abe, "type: Db\n", "type: Unknown\n")
	w.refused(err, fault.Invalid, "Unknown")

	source, err := draft(w.abe)
	w.ok(err)
	d, err := w.Order(t.Context(), w.abe, Order{Draft: source, Name: "bespoke"})
	w.ok(err)
	w.restart()
	w.equal(w.names(w.ann, Filter{Custom: true}), "bespoke")
	w.change(w.ann, d, Change{Kind: KindInputs, Inputs: values{"seats": int64(7)}})

	source, err = draft(w.abe, "# more outputs", "answer: {value: 42}")
	w.ok(err)
	_, err = w.tryChange(w.ann, d, Change{Kind: KindUpgrade, Draft: source})
	w.refused(err, fault.Forbidden, "designer")
	d = w.change(w.abe, d, Change{Kind: KindUpgrade, Draft: source})
	w.equal(fmt.Sprint(d.Current.Plan.Outputs), "map[answer:42 seats:7]")
	d = w.change(w.ann, d, Change{Kind: KindRollback, To: 1})
	w.equal(fmt.Sprint(d.Current.Plan.Outputs), "map[seats:3]")
}
