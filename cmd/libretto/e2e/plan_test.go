package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"libretto/internal/plan"
	"libretto/internal/portaltest"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
)

const starterItems = "../../../catalog/starter/items"

// runPlan runs `libretto plan` in the folder of the starter items. It expects
// the given status, and returns the plan, if any, and all that was printed.
func runPlan(t *testing.T, status int, inputs string, args ...string) (*plan.Plan, string) {
	t.Helper()
	r := portaltest.Shell{Dir: starterItems}.Expect(t, status, append([]string{"plan", "--inputs", fileWith(t, "inputs.yaml", inputs)}, args...)...)
	var p plan.Plan
	if err := json.Unmarshal([]byte(r.Stdout), &p); (err == nil) != (status == 0) {
		t.Fatalf("with status %d the output is %q", status, r.Stdout)
	}
	return &p, r.Output()
}

func TestPlanStarterVPN(t *testing.T) {
	const secret = "shared_secret: correct-horse\n"
	for inputs, want := range map[string]string{
		"":                                 "",
		"firewall: true":                   "firewall[0]/filter",
		"firewall: true\nthroughput: 1001": "firewall[0]/balancer",
	} {
		p, printed := runPlan(t, 0, secret+inputs, "vpn/vpn.yaml", "--substitutes", ".")
		got := ""
		for _, r := range p.Relationships {
			if r.Requirement == "firewall" {
				got = r.Target
			}
		}
		if got != want || len(p.Warnings) > 0 || strings.Contains(printed, "correct-horse") {
			t.Errorf("with %q the hub routes to %q, want %q:\n%s", inputs, got, want, printed)
		}
	}
	sites := "\uFEFF" + `{"shared_secret": "correct-horse", "sites": [{"name": "Ås \"3\"", "address_range": "10.0.0.0/8"}]}` + "\r\n"
	p, _ := runPlan(t, 0, sites, "vpn/vpn.yaml", "--show-secrets")
	if p.Outputs["connected_sites"] != `Ås "3"` || p.Node("hub").Properties["shared_secret"] != "correct-horse" {
		t.Errorf("got the outputs %v and the hub %v", p.Outputs, p.Node("hub").Properties)
	}
}

func TestPlanStarterApplication(t *testing.T) {
	args := []string{"team-app/team-app.yaml", "--inventory", "team-app/shared-database.yaml"}
	p, printed := runPlan(t, 0, "connections: 30", args...)
	if p.Waits() || p.Allocations[0].Target != "inventory:database" || p.Allocations[0].Amount != 30 {
		t.Errorf("the database is not selected:\n%s", printed)
	}
	p, printed = runPlan(t, 0, "region: Asia", args...)
	if s := p.Selections[0]; !p.Waits() || s.Order.Item != "shared-database" || s.Misses[0].Failed[0].String() != "region must be Asia, but is Europe" {
		t.Errorf("no database is ordered first:\n%s", printed)
	}
}

func TestPlanRefusals(t *testing.T) {
	for _, c := range []struct {
		status       int
		inputs, want string
		args         []string
	}{
		{1, "", `input "shared_secret" needs a value`, nil},
		{1, "shared_secret:", `input "shared_secret" needs a value`, nil},
		{1, "shared_secret: short", "must have a length of at least 12", nil},
		{1, "[a, b]", "must map the names of inputs", nil},
		{1, "shared_secret: correct-horse\nfirewall: true", `"firewall[0]" needs a substitute for starter.Firewall`, nil},
		{2, "", "nowhere", []string{"--substitutes", "nowhere"}},
		{2, "", "nothing.yaml", []string{"--inventory", "nothing.yaml"}},
	} {
		if _, printed := runPlan(t, c.status, c.inputs, append(c.args, "vpn/vpn.yaml")...); !strings.Contains(printed, c.want) {
			t.Errorf("%q is not in:\n%s", c.want, printed)
		}
	}
}

func TestPlanUsesTheSubstitutesOfItsArchive(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(starterItems, "vpn", name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var archive bytes.Buffer
	err := csar.WriteZip(&archive, tosca.Bundle{Entry: "vpn.yaml", Files: map[string][]byte{
		"TOSCA.meta":          []byte("CSAR-Version: 2.0\nCreated-By: test\nEntry-Definitions: vpn.yaml\nOther-Definitions: small.yaml\n"),
		"vpn.yaml":            read("vpn.yaml"),
		"small.yaml":          read("firewall-small.yaml"),
		"types/firewall.yaml": read("types/firewall.yaml"),
	}})
	if err != nil {
		t.Fatal(err)
	}
	name := fileWith(t, "vpn.csar", archive.String())
	if p, printed := runPlan(t, 0, "shared_secret: correct-horse\nfirewall: true", name); p.Node("firewall[0]/filter") == nil {
		t.Errorf("the firewall is not substituted:\n%s", printed)
	}
}
