package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"libretto/catalog"
	"libretto/catalog/catalogtest"
	"libretto/internal/auth"
	"libretto/internal/auth/authtest"
)

const markedUpItem = `tosca_definitions_version: tosca_simple_yaml_1_3
metadata: {display_name: <i>Server</i>, category: <i>x, tag: <i>y, icon: icon.svg}
description: <i>z
topology_template:
  inputs: {size: {type: integer, default: 1}}
  node_templates: {vm: {type: tosca.nodes.Compute}}
`

func TestItemFromSubmissionToRetirement(t *testing.T) {
	s := newSite(t)
	authtest.Team(t, s.db, "finance")
	submission := catalogtest.Submission("vm", "1.0.0", markedUpItem)
	submission.Bundle.Files["icon.svg"] = []byte("<svg/>")
	if _, err := s.catalog.Submit(t.Context(), s.actors[auth.Designer], submission); err != nil {
		t.Fatal(err)
	}
	const item, version = "/api/v1/items/vm", "/api/v1/items/vm/versions/1.0.0"
	for _, step := range []struct {
		role          auth.Role
		request, body string
		status        int
		has, lacks    string
	}{
		{auth.Admin, "GET " + item + "/form", "", 404, "no published version", ""},
		{auth.Consumer, "GET /items/vm?version=1.0.0", "", 404, "", "Server"},
		{auth.Reviewer, "GET /api/v1/reviews", "", 200, `"state":"in_review"`, ""},
		{auth.Reviewer, "GET /reviews/vm/1.0.0", "", 200, "&lt;i&gt;z", "<i>"},
		{auth.Reviewer, "GET /reviews/vm/1.0.0/text", "", 200, "&lt;i&gt;z", "<i>"},
		{auth.Reviewer, "POST /reviews/vm/1.0.0", "action=approve&round=old&comment=typed", 409, "typed", ""},
		{auth.Reviewer, "POST " + version + "/comment", `{"comment":"Fine."}`, 200, "in_review", ""},
		{auth.Reviewer, "POST " + version + "/approve", "", 200, `"state":"published"`, ""},
		{auth.Designer, "GET " + version, "", 200, `"text":"Fine."`, ""},
		{auth.Consumer, "GET " + item + "/form", "", 200, `"size"`, ""},
		{auth.Consumer, "GET " + item, "", 200, `"version":"1.0.0"`, "visibility"},
		{auth.Consumer, "GET /api/v1/items?q=server", "", 200, `"total":1`, ""},
		{auth.Consumer, "GET /catalog", "", 200, "&lt;i&gt;Server", "<i>"},
		{auth.Consumer, "GET /items/vm", "", 200, "/items/vm/order", "tosca"},
		{auth.Consumer, "GET /items/vm/icon", "", 200, "<svg/>", ""},
		{auth.Designer, "GET /items/vm/export.csar", "", 200, "TOSCA.meta", ""},
		{auth.Designer, "POST /items/vm/settings", "visibility=teams", 422, "at least one team", ""},
		{auth.Designer, "PUT " + item + "/visibility", `{"teams":["finance"]}`, 204, "", ""},
		{auth.Consumer, "GET /api/v1/items", "", 200, `"total":0`, "x"},
		{auth.Consumer, "GET " + item + "/form", "", 404, "", "Server"},
		{auth.Consumer, "GET /items/vm/icon", "", 404, "", "<svg/>"},
		{auth.Designer, "PUT " + item + "/visibility", `{"teams":[]}`, 204, "", ""},
		{auth.Designer, "POST " + version + "/retire", `{"comment":"Too old."}`, 200, "retired", ""},
		{auth.Consumer, "GET /items/vm", "", 200, "Too old.", "/items/vm/order"},
	} {
		method, path, _ := strings.Cut(step.request, " ")
		response := s.send(step.role, method, path, step.body)
		page := response.Body.String()
		if response.Code != step.status || !strings.Contains(page, step.has) || step.lacks != "" && strings.Contains(page, step.lacks) {
			t.Fatalf("%s as %s: %d, want %d with %q and without %q\n%.1500s", step.request, step.role, response.Code, step.status, step.has, step.lacks, page)
		}
	}
}

// BenchmarkBudgetCatalog times pages among 3,000 items. It visits more items
// than the catalog keeps in memory, so each is read and checked afresh.
func BenchmarkBudgetCatalog(b *testing.B) {
	s := newSite(b)
	catalogtest.Sprawl(b, s.catalog, 30, 100)
	item := func(i int) string { return fmt.Sprintf("/items/t%d-v%d", i%30, i/30%100) }
	searches := []string{"", "s", "service+1", "customer+42", "nothing", "set+up&category=Line+3", fmt.Sprint("&page=", 3000/catalog.PageSize)}
	for _, page := range []struct {
		name string
		path func(i int) string
	}{
		{"search", func(i int) string { return "/catalog?q=" + searches[i%len(searches)] }},
		{"item", item},
		{"form", func(i int) string { return item(i) + "/order" }},
		{"schema", func(i int) string { return apiPrefix + item(i) + "/form" }},
	} {
		b.Run(page.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				if response := s.send(auth.Consumer, http.MethodGet, page.path(len(times)), "", "Accept-Encoding", "gzip"); response.Code != http.StatusOK {
					b.Fatal(page.path(len(times)), response.Code)
				}
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
