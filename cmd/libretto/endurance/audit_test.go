package endurance

import (
	"fmt"
	"net/http"
	"strings"

	"libretto/internal/portaltest"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

// halfDone has queries for rows that a transaction would leave behind if only part of it were kept.
var halfDone = map[string]string{
	"drafts whose log has a gap":           `drafts d WHERE revision <> (SELECT COUNT(*) FROM draft_log WHERE draft_id = d.id)`,
	"drafts without a start":               `drafts d WHERE NOT EXISTS (SELECT 1 FROM draft_checkpoints WHERE draft_id = d.id AND revision = 1)`,
	"items without a version":              `items i WHERE NOT EXISTS (SELECT 1 FROM versions WHERE item = i.slug)`,
	"versions without files":               `versions v WHERE NOT EXISTS (SELECT 1 FROM version_files WHERE digest = v.digest)`,
	"versions that are not published":      `versions WHERE state <> 'published' OR published_at IS NULL`,
	"services whose history has a gap":     `services s WHERE revision <> (SELECT COUNT(*) FROM service_revisions WHERE service_id = s.id)`,
	"revisions that are not audited once":  `(SELECT 1) one WHERE (SELECT COUNT(*) FROM service_revisions) <> (SELECT COUNT(*) FROM audit_log WHERE action LIKE 'service.%')`,
	"services that cannot be found":        `services WHERE id NOT IN (SELECT service_id FROM service_words)`,
	"services with the wrong nodes":        `services s WHERE item = 'app' AND (SELECT COUNT(*) FROM inventory_nodes WHERE service_id = s.id AND audience <> '') <> CASE state WHEN 'removed' THEN 0 ELSE 2 END`,
	"services with the wrong claims":       `services s WHERE item = 'app' AND (SELECT COUNT(*) FROM inventory_claims WHERE service_id = s.id) <> CASE state WHEN 'removed' THEN 0 ELSE 1 END`,
	"nodes and claims without any service": `(SELECT service_id FROM inventory_nodes UNION SELECT service_id FROM inventory_claims) r WHERE service_id NOT IN (SELECT id FROM services)`,
}

// audit compares what the portal shows with what it has acknowledged.
func (c *crowd) audit(portal *portaltest.Portal) {
	c.t.Helper()
	c.urls = []string{portal.URL}
	admin := c.admin.On(portal)
	c.auditDrafts(admin)
	c.versions.Range(func(item, _ any) bool {
		var found struct{ Current struct{ State string } }
		if admin.Call(http.MethodGet, fmt.Sprint("/api/v1/items/", item, "/versions/1.0.0"), nil, &found.Current); found.Current.State != "published" {
			c.t.Errorf("%s was approved, and is %q", item, found.Current.State)
		}
		return true
	})
	for _, b := range c.buyers {
		for state, ids := range map[string][]string{"recorded": b.held, "removed": b.removed} {
			for _, id := range ids {
				var found struct{ State string }
				if admin.Call(http.MethodGet, "/api/v1/services/"+id, nil, &found); found.State != state {
					c.t.Errorf("service %s is %s, want %s", id, found.State, state)
				}
			}
		}
	}
	c.t.Logf("acknowledged: %d edits, %d publishes, %d orders; %d orders found no seat", c.edits.Load(), c.publishes.Load(), c.orders.Load(), c.refusals.Load())
}

func (c *crowd) auditDrafts(admin *portaltest.User) {
	c.t.Helper()
	revisions := map[string]int64{}
	for _, e := range c.editors {
		revisions[e.draft] += e.done
	}
	for _, e := range c.editors {
		var draft struct{ Revision int64 }
		if admin.Call(http.MethodGet, "/api/v1/drafts/"+e.draft, nil, &draft); draft.Revision != 1+revisions[e.draft] {
			c.t.Fatalf("a draft has revision %d after %d acknowledged changes", draft.Revision, revisions[e.draft])
		}
		portaltest.Eventually(c.t, e.client+" has heard of every change", func() bool {
			err := e.connect(c.t.Context())
			for err == nil && e.revision < draft.Revision {
				_, err = e.receive()
			}
			if err != nil {
				e.lose(err)
			}
			return err == nil
		})
		_, source := admin.Do(http.MethodGet, "/api/v1/drafts/"+e.draft+"/source", nil)
		if own := fmt.Sprintf("seat_%d:\n      type: Part\n      properties:\n        note: %s\n", e.seat, e.note); string(source) != e.text || !strings.Contains(e.text, own) {
			c.t.Fatalf("%s, whose last note is %q, has\n%s\nand the portal has\n%s", e.client, e.note, e.text, source)
		}
	}
}

// auditTables looks in the database for what no client would see.
func (c *crowd) auditTables(at store.Location) {
	c.t.Helper()
	db := storetest.OpenAt(c.t, at)
	count := func(rows string) int64 {
		n, err := store.Value[int64](c.t.Context(), db, `SELECT COUNT(*) FROM `+rows)
		if err != nil {
			c.t.Fatal(err)
		}
		return n
	}
	for what, rows := range halfDone {
		if n := count(rows); n > 0 {
			c.t.Errorf("there are %d %s", n, what)
		}
	}
	if n := count(`services WHERE item = 'app'`); n != c.orders.Load() {
		c.t.Errorf("%d orders have made %d services", c.orders.Load(), n)
	}
	held := 0
	for _, b := range c.buyers {
		held += len(b.held)
	}
	var allocated []struct{ Taken string }
	err := db.QueryRow(c.t.Context(), `SELECT allocated FROM inventory_nodes WHERE name = 'Pool / pool'`).Scan(store.JSON(&allocated))
	if taken := append(allocated, struct{ Taken string }{"0"})[0].Taken; err != nil || held > c.seats || taken != fmt.Sprint(held) {
		c.t.Errorf("of %d seats, buyers hold %d and the inventory counts %s (%v)", c.seats, held, taken, err)
	}
	if at.URL == "" {
		if verdict, err := store.Value[string](c.t.Context(), db, `PRAGMA integrity_check`); verdict != "ok" {
			c.t.Errorf("the file is damaged: %s %v", verdict, err)
		}
	}
}

// wasTold reports whether a client has been given these words as the reason for a failure.
func (c *crowd) wasTold(start string) (told bool) {
	c.troubles.Range(func(words, _ any) bool {
		told = strings.HasPrefix(words.(string), start)
		return !told
	})
	return told
}
