package web

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"libretto/catalog/catalogtest"
	"libretto/catalog/service"
	"libretto/internal/auth"
	"libretto/internal/store"
	"libretto/internal/store/storetest"
)

// tenNodes is three web stacks and a database, with a secret among its inputs.
func tenNodes() string {
	text := `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs:
    cpus: {type: integer, default: 2, constraints: [in_range: [1, 64]]}
    memory: {type: scalar-unit.size, default: 4 GB}
    site: {type: string, default: shop}
    password: {type: string, required: false}
  outputs:
    address: {value: {get_attribute: [server0, public_address]}}
  node_templates:
    database:
      type: tosca.nodes.DBMS
      properties: {root_password: {get_input: password}, port: 5432}
      requirements: [host: server0]
`
	for i := range 3 {
		text += strings.ReplaceAll(`    server#:
      type: tosca.nodes.Compute
      capabilities: {host: {properties: {num_cpus: {get_input: cpus}, mem_size: {get_input: memory}}}}
    web#:
      type: tosca.nodes.WebServer
      requirements: [host: server#]
    app#:
      type: tosca.nodes.WebApplication
      properties: {context_root: {concat: [/, get_input: site]}}
      requirements: [host: web#, dependency: database]
`, "#", fmt.Sprint(i))
	}
	return text
}

// copyService has the database make the services numbered from one number to another out of a real one,
// with their revisions and inventory nodes. Half go to another team, and one in eight waits.
func (s *site) copyService(b *testing.B, model string, from, to int) {
	b.Helper()
	const numbers = `WITH RECURSIVE numbers (i, copy) AS (SELECT CAST($2 AS BIGINT), '0' || (1000000 + CAST($2 AS BIGINT)) UNION ALL SELECT i + 1, '0' || (1000001 + i) FROM numbers WHERE i < $3) `
	err := s.db.Write(b.Context(), func(tx *store.Tx) error {
		for _, insert := range []string{
			`INSERT INTO services SELECT copy, 'shop ' || i, ' shop ' || i, CASE i % 2 WHEN 0 THEN team_id ELSE 'system' END, shared, item, version, target,
				revision, realised, CASE i % 8 WHEN 0 THEN 'waiting' ELSE state END, created_at, updated_at
			FROM numbers, (SELECT * FROM services WHERE id = $1) model`,
			`INSERT INTO service_words SELECT 'shop', copy FROM numbers WHERE $1 <> '' UNION ALL SELECT '' || i, copy FROM numbers`,
			`INSERT INTO service_revisions SELECT copy, number, kind, note, actor_name, created_at, should_exist, version, preset, source_id,
				'key' || i, fingerprint, inputs, secrets, plan
			FROM numbers, (SELECT * FROM service_revisions WHERE service_id = $1) model`,
			`INSERT INTO inventory_nodes SELECT copy || SUBSTR(id, 27), shape_id, copy, team_id, audience, name, allocated, described, tick, body
			FROM numbers CROSS JOIN (SELECT * FROM inventory_nodes WHERE service_id = $1) model`,
		} {
			if err := tx.Exec(b.Context(), numbers+insert, model, from, to); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkBudgetServices shows pages among 1,000 and 100,000 services of ten nodes, and then orders more.
func BenchmarkBudgetServices(b *testing.B) {
	s := newSite(b)
	catalogtest.Publish(b, s.catalog, "shop", tenNodes())
	model, err := s.services.Order(b.Context(), s.actors[auth.Consumer], service.Order{Item: "shop", Name: "model"})
	if err != nil {
		b.Fatal(err)
	}
	pages := []struct{ name, path string }{
		{"list", "/services"}, {"later_page", "/services?before=01000500"}, {"by_item", "/services?item=shop&version=1.0.0"},
		{"by_state", "/services?state=waiting"}, {"common_word", "/services?q=sho"}, {"rare_word", "/services?q=mod"},
		{"no_match", "/services?q=zebra"}, {"open", "/services/01000500"}, {"open_by_api", apiPrefix + "/services/01000500"},
	}
	p95 := func(path string, again func() bool) time.Duration {
		var times []time.Duration
		for again() {
			start := time.Now()
			if response := s.send(auth.Consumer, http.MethodGet, path, ""); response.Code != http.StatusOK {
				b.Fatalf("%s: %d %s", path, response.Code, response.Body)
			}
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		return times[len(times)*95/100]
	}
	s.copyService(b, model.ID, 1, 999)
	storetest.Settle(b, s.db)
	among1000 := map[string]time.Duration{}
	for _, page := range pages {
		start := time.Now()
		among1000[page.name] = p95(page.path, func() bool { return time.Since(start) < time.Second/2 })
	}
	for from := 1000; from < 100_000; from += 9000 {
		s.copyService(b, model.ID, from, from+8999)
	}
	storetest.Settle(b, s.db)
	for _, page := range pages {
		b.Run(page.name, func(b *testing.B) {
			took := p95(page.path, b.Loop)
			b.ReportMetric(took.Seconds()*1000, "p95-ms")
			b.ReportMetric(float64(took)/float64(among1000[page.name]), "x-1000")
		})
	}
	b.Run("orders", s.orderOverHTTP)
}

// orderOverHTTP has 32 clients order at once. They share the cores with the portal.
func (s *site) orderOverHTTP(b *testing.B) {
	const clients, orders = 32, 5000
	server := httptest.NewServer(s)
	defer server.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	order := func(n int64) error {
		text := fmt.Sprintf(`{"item":"shop","name":"order %d","inputs":{"cpus":%d,"site":"site%[1]d","password":"secret-%[1]d"}}`, n, 1+n%64)
		request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, server.URL+apiPrefix+"/services", strings.NewReader(text))
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+s.tokens[auth.Consumer])
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if answer, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusCreated {
			return fmt.Errorf("%s %s: %w", response.Status, answer, err)
		}
		return nil
	}
	var placed atomic.Int64
	for b.Loop() {
		var running sync.WaitGroup
		for range clients {
			running.Go(func() {
				for range orders / clients {
					if err := order(placed.Add(1)); err != nil {
						b.Error(err)
						return
					}
				}
			})
		}
		running.Wait()
	}
	b.ReportMetric(float64(placed.Load())/b.Elapsed().Seconds(), "orders/s")
}
