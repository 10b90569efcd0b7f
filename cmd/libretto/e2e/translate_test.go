package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"libretto/internal/portaltest"
)

func TestTranslateToHeat(t *testing.T) {
	dir := t.TempDir()
	const head = "tosca_definitions_version: tosca_2_0\nimports: [profile: org.oasis-open.simple:2.0]\nservice_template:\n"
	unscripted := fileWith(t, "unscripted.yaml", head+"  node_templates: {vm: {type: Compute, interfaces: {Standard: {operations: {create: absent.sh}}}}}")
	counted := fileWith(t, "counted.yaml", head+"  inputs: {copies: {type: integer}}\n  node_templates: {vm: {type: Compute, count: {$get_input: copies}}}")
	foreign := fileWith(t, "foreign.yaml", head+"  node_templates: {vm: {type: Compute}, thing: {type: Root}}")
	inputs := fileWith(t, "inputs.yaml", "admin_password: correct-horse-1\ndatabase_password: correct-horse-2\n")
	offer := fileWith(t, "offer.yaml", "flavors: [{name: roomy, vcpus: 4, ram: 8192, disk: 50}]\n")
	wiki := starterItems + "/wiki/wiki-autoscaling.yaml"

	for _, c := range []struct {
		args           []string
		status         int
		stdout, stderr string
	}{
		{[]string{wiki, "--inputs", inputs, "--offer", offer, "--complete", "--files", dir}, 0, "flavor: roomy", ""},
		{[]string{wiki, "--offer", fileWith(t, "typo.yaml", "keyname: ops\n")}, 1, "", `unknown field "keyname"`},
		{[]string{wiki}, 0, "hidden: true", `warning: "admin_password" has no value yet`},
		{[]string{unscripted}, 0, "get_file: absent.sh", `warning: vm: Its script "absent.sh" is not at hand`},
		{[]string{unscripted, "--complete"}, 1, "get_file: absent.sh", "error: vm: Its script"},
		{[]string{foreign}, 1, "OS::Nova::Server", "error: thing: OpenStack has nothing like it"},
		{[]string{counted}, 1, "", `input "copies" needs a value`},
		{[]string{filepath.Join(dir, "absent.yaml")}, 2, "", "absent.yaml"},
	} {
		r := portaltest.Run(t, append([]string{"translate", "--to", "heat"}, c.args...)...)
		if r.Status != c.status || !strings.Contains(r.Stdout, c.stdout) || !strings.Contains(r.Stderr, c.stderr) || strings.Contains(r.Output(), "correct-horse") {
			t.Errorf("%v: status %d, want %d, %q and %q\n%s", c.args, r.Status, c.status, c.stdout, c.stderr, r.Stderr)
		}
	}
	if member, err := os.ReadFile(filepath.Join(dir, "web_machine.member.yaml")); err != nil || !bytes.Contains(member, []byte("OS::Octavia::PoolMember")) {
		t.Errorf("the member's template: %v\n%s", err, member)
	}
}
