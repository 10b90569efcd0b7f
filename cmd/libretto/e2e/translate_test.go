package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"libretto/internal/portaltest"
)

func TestTranslateToHeat(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	const head = "tosca_definitions_version: tosca_2_0\nimports: [profile: org.oasis-open.simple:2.0]\nservice_template:\n"
	unscripted := write("unscripted.yaml", head+"  node_templates: {vm: {type: Compute, interfaces: {Standard: {operations: {create: absent.sh}}}}}")
	counted := write("counted.yaml", head+"  inputs: {copies: {type: integer}}\n  node_templates: {vm: {type: Compute, count: {$get_input: copies}}}")
	foreign := write("foreign.yaml", head+"  node_templates: {vm: {type: Compute}, thing: {type: Root}}")
	inputs := write("inputs.yaml", "admin_password: correct-horse-1\ndatabase_password: correct-horse-2\n")
	offer := write("offer.yaml", "flavors: [{name: roomy, vcpus: 4, ram: 8192, disk: 50}]\n")
	wiki := starterItems + "/wiki/wiki-autoscaling.yaml"

	for _, c := range []struct {
		args           []string
		status         int
		stdout, stderr string
	}{
		{[]string{wiki, "--inputs", inputs, "--offer", offer, "--complete", "--files", dir}, 0, "flavor: roomy", ""},
		{[]string{wiki, "--offer", write("typo.yaml", "keyname: ops\n")}, 1, "", `unknown field "keyname"`},
		{[]string{wiki}, 0, "hidden: true", `warning: "admin_password" has no value yet`},
		{[]string{unscripted}, 0, "get_file: absent.sh", `warning: vm: Its script "absent.sh" is not at hand`},
		{[]string{unscripted, "--complete"}, 1, "get_file: absent.sh", "error: vm: Its script"},
		{[]string{foreign}, 1, "OS::Nova::Server", "error: thing: OpenStack has nothing like it"},
		{[]string{counted}, 1, "", `input "copies" needs a value`},
		{[]string{filepath.Join(dir, "absent.yaml")}, 2, "", "absent.yaml"},
	} {
		command := exec.CommandContext(t.Context(), portaltest.Binary(t), append([]string{"translate", "--to", "heat"}, c.args...)...)
		var stdout, stderr bytes.Buffer
		command.Stdout, command.Stderr = &stdout, &stderr
		err := command.Run()
		if command.ProcessState.ExitCode() != c.status || !strings.Contains(stdout.String(), c.stdout) ||
			!strings.Contains(stderr.String(), c.stderr) || strings.Contains(stdout.String()+stderr.String(), "correct-horse") {
			t.Errorf("%v: %v, want status %d, %q and %q\n%s", c.args, err, c.status, c.stdout, c.stderr, &stderr)
		}
	}
	if member, err := os.ReadFile(filepath.Join(dir, "web_machine.member.yaml")); err != nil || !bytes.Contains(member, []byte("OS::Octavia::PoolMember")) {
		t.Errorf("the member's template: %v\n%s", err, member)
	}
}
