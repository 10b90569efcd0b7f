package diagram

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"libretto/internal/corpus"
	"libretto/internal/plan"
	"libretto/internal/tosca"
	"libretto/internal/tosca/local"
)

const shop = `tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
service_template:
  inputs:
    web_servers: {type: integer, default: 2}
  node_templates:
    vm:
      type: Compute
      count: {$get_input: web_servers}
    web:
      type: WebServer
      requirements:
        - host: vm
    app:
      type: WebApplication
      properties: {context_root: /shop}
      requirements:
        - host: web
        - dependency: cache
        - dependency:
            node: Database
            node_filter:
              $greater_or_equal: [{$get_property: [SELF, TARGET, port]}, 1024]
    cache:
      type: Compute
      directives: [substitute]
`

func check(source string) *tosca.Template {
	return tosca.Check(tosca.Single("shop.yaml", []byte(source)), tosca.Options{})
}

// inWords lists what a picture shows, a card or an arrow to a line.
func inWords(p *Picture) string {
	var lines []string
	add := func(words ...string) {
		lines = append(lines, strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " | "))
	}
	for _, n := range p.Nodes {
		add(n.Title, n.Subtitle, n.Host, n.Count, n.Badge, strings.Join(n.Details, ","), n.Link, string(n.Severity), string(n.Change))
	}
	for _, e := range p.Edges {
		add(fmt.Sprintf("%s -%s-> %s", p.Node(e.From).Title, e.Label, p.Node(e.To).Title), string(e.Change))
	}
	return "\n" + strings.Join(lines, "\n")
}

func wantWords(t *testing.T, p *Picture, want string) {
	t.Helper()
	if got := inWords(p); got != want {
		t.Errorf("the picture shows:%s\nwant:%s", got, want)
	}
}

func TestFromTemplate(t *testing.T) {
	p := FromTemplate(check(shop))
	wantWords(t, p, `
vm | Compute | web_servers
web | WebServer | vm
app | WebApplication | web
any Database | from the inventory | port ≥ 1024
cache | Compute | from catalog
app -dependency-> cache
app -dependency-> any Database`)
	if dangling := p.Edges[1]; dangling.Index != 1 || !dangling.Dashed || !p.Node(dangling.To).Placeholder {
		t.Errorf("the dangling requirement is drawn as %+v", dangling)
	}
}

func TestPlainHasNoToscaWords(t *testing.T) {
	wantWords(t, FromTemplate(check(shop)).Plain(), `
vm | Server | web servers
web | Web server | vm
app | Web application | web
Database | already exists | port ≥ 1024
cache | Server
app -needs-> cache
app -needs-> Database`)
}

func TestPlainTypes(t *testing.T) {
	for label, want := range map[string]string{
		"WordPress": "WordPress", "MySQLDatabase": "MySQL database", "Container.Runtime": "Container runtime", "VPN": "VPN",
	} {
		if got := plainType(label); got != want {
			t.Errorf("%s reads %q, want %q", label, got, want)
		}
	}
}

func TestProblemsMarkTheirCards(t *testing.T) {
	template := check(strings.Replace(shop, "context_root", "context_rot", 1))
	p := FromTemplate(template)
	p.MarkProblems(template.Problems)
	if app := p.Node("app"); app.Severity != tosca.Error || !strings.Contains(app.Note, "context_rot") {
		t.Errorf("app is marked %q, %q", app.Severity, app.Note)
	}
	if web := p.Node("web"); web.Severity != "" {
		t.Errorf("web is marked %q", web.Severity)
	}
}

func TestCompare(t *testing.T) {
	after := strings.NewReplacer("cache", "queue", "- host: vm", "- {host: vm} # as before").Replace(shop)
	wantWords(t, Compare(check(shop), check(after)), `
vm | Compute | web_servers
web | WebServer | vm
app | WebApplication | web | changed
any Database | from the inventory | port ≥ 1024
queue | Compute | from catalog | added
cache | Compute | from catalog | removed
app -dependency-> queue | added
app -dependency-> any Database
app -dependency-> cache | removed`)
}

func TestFromPlan(t *testing.T) {
	p := &plan.Plan{
		Nodes: []*plan.Node{
			{ID: "app", Name: "app", Type: "App", State: plan.Substituted},
			{ID: "app/vm", Name: "vm", Type: "Compute", Parent: "app"},
			{ID: "app/code", Name: "code", Type: "Code", Parent: "app"},
			{ID: "inventory:1", Name: "db_eu", Type: "Database", State: plan.Existing},
		},
		Relationships: []*plan.Relationship{
			{Source: "app/code", Requirement: "host", Target: "app/vm", Hosting: true},
			{Source: "app/code", Requirement: "data", Target: "inventory:1"},
		},
	}
	for i := range maxInstances + 1 {
		id := fmt.Sprintf("site[%d]", i)
		p.Nodes = append(p.Nodes, &plan.Node{ID: id, Name: "site", Type: "Site"})
		p.Relationships = append(p.Relationships, &plan.Relationship{Source: id, Requirement: "uses", Target: "app/code"})
	}
	link := func(id string) string { return "?inside=" + id }
	wantWords(t, FromPlan(p, "", link), `
app | App | open › | ?inside=app
site | Site | 9
db_eu | Database | existing
app -data-> db_eu
site -uses-> app`)
	wantWords(t, FromPlan(p, "app", link), `
vm | Compute
code | Code | app/vm
db_eu | Database | existing
site | Site | 9
code -data-> db_eu
site -uses-> code`)
}

func TestKindOf(t *testing.T) {
	for lineage, want := range map[string]Kind{
		"tosca.nodes.WebServer tosca.nodes.SoftwareComponent tosca.nodes.Root": Software,
		"tosca.nodes.DBMS tosca.nodes.SoftwareComponent":                       Database,
		"acme.DatabaseHost tosca.nodes.Compute":                                Compute,
		"tosca.nodes.network.Port":                                             Network,
		"acme.Thing tosca.nodes.Root":                                          Generic,
	} {
		if got := KindOf(strings.Fields(lineage)); got != want {
			t.Errorf("%s is of kind %q, want %q", lineage, got, want)
		}
	}
}

func TestCorpusReadsWellUnarranged(t *testing.T) {
	root := corpus.Path(t)
	options := tosca.Options{
		Resolver: &local.Resolver{Profiles: []string{filepath.Join(root, "oasis-community")}},
		Cache:    tosca.NewCache(),
	}
	drawn := 0
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "ml") {
			return err
		}
		bundle, err := local.Open(path)
		if err != nil {
			return nil // some files are invalid on purpose
		}
		p := FromTemplate(tosca.Check(bundle, options))
		p.Arrange(nil, nil)
		checkGeometry(t, p)
		if found := crossings(p); len(found) > 0 {
			t.Errorf("%s: arrows cross cards: %v", path, found)
		}
		drawn += len(p.Nodes)
		return nil
	})
	if err != nil || drawn < 500 {
		t.Errorf("drew %d cards: %v", drawn, err)
	}
}
