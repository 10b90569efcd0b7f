package heat

import (
	"bytes"
	"embed"
	"encoding/base64"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"libretto/internal/plan"
	"libretto/internal/target"
	"libretto/internal/tosca"
)

// scripts do on a machine what a plan asks for without a script of its own.
// Users' text reaches them only as inputs.
//
//go:embed scripts/*.sh
var scripts embed.FS

// A task is one script of a node, with a deployment on each machine that runs it.
type task struct {
	op       *plan.Operation // nil for a built-in script
	builtIn  string
	inputs   plan.Values
	teardown bool

	servers     []*node
	deployments []*resource
	config      *resource
	results     []string // the outputs that are read
}

func (t *translator) planTasks() {
	for _, n := range t.nodes {
		for _, op := range n.step.Operations {
			if op.Workflow != "" {
				t.gap(target.Incomplete, n, "Its step %q is carried out by a procedure, which Heat does not run.", op.Name)
			}
		}
		if !n.created() {
			continue
		}
		t.planFiles(n)
		for _, op := range n.step.Operations {
			t.planOperation(n, op, false)
		}
		// Heat deletes in the reverse order of creation.
		for _, op := range slices.Backward(n.step.Teardown) {
			t.planOperation(n, op, true)
		}
		t.noteOtherOperations(n)
	}
	for _, w := range t.plan.Workflows {
		t.note(nil, "Heat sets the parts up in the order in which they need each other, and does not run the procedure %q.", w.Name)
	}
}

func (t *translator) planOperation(n *node, op *plan.Operation, teardown bool) {
	if op.Definition == nil {
		return
	}
	name, on := op.Definition.Name, n
	if op.Target != "" {
		other := t.byID[op.Target]
		atTarget := strings.HasSuffix(name, "configure_target") || name == "add_source" || name == "remove_source"
		if host := op.Definition.Implementation.Host; host == "TARGET" || atTarget && host != "SOURCE" {
			on = other
		}
		name += "." + other.name
	}
	if op.Definition.Implementation.Host == "ORCHESTRATOR" {
		t.gap(target.Unrealisable, n, "Its step %q is to run on the portal itself, which runs no scripts.", op.Definition.Name)
		return
	}
	t.addTask(n, on, name, &task{op: op, inputs: op.Inputs, teardown: teardown})
}

func (t *translator) addTask(n, on *node, name string, k *task) {
	if k.servers = t.serversOf(on); len(k.servers) == 0 {
		t.gap(target.Unrealisable, n, "Its step %q has no machine of this service to run on.", name)
		return
	}
	for i, s := range k.servers {
		s.machine.scripted = true
		suffix := ""
		if i > 0 {
			suffix = ".on." + s.name
		}
		k.deployments = append(k.deployments, t.another(n.name+"."+name+suffix))
	}
	n.tasks = append(n.tasks, k)
}

// planFiles adds the tasks that a node's artifacts ask for by their type or their deploy_path.
func (t *translator) planFiles(n *node) {
	for _, a := range n.Template.Artifacts.Values() {
		location := plan.Location(a)
		source := given(n.Artifacts[a.Name], a.Location)
		lineage := ""
		if a.Type != nil {
			lineage = strings.ToLower(strings.Join(a.Type.Lineage(), " "))
		}
		add := func(script string, inputs plan.Values) {
			t.addTask(n, n, script+"."+cleanName(a.Name), &task{builtIn: script, inputs: inputs})
		}
		switch {
		case isMachineImage(a) && (n.role == server || n.role == volume):
		case strings.Contains(lineage, "ansiblegalaxy.role"):
			add("role", plan.Values{"kind": "role", "source": source})
		case strings.Contains(lineage, "ansiblegalaxy.collection"):
			add("role", plan.Values{"kind": "collection", "source": source})
		case a.DeployPath != "" && a.Computed != nil:
			add("file", plan.Values{"path": a.DeployPath, "name": a.Name, "url": source})
		case a.DeployPath != "":
			add("file", t.fileInputs(n, a))
		case slices.Contains(n.Lineage, "tosca.nodes.Container.Application") && strings.Contains(lineage, "image") && len(n.step.Operations) == 0:
			image := source
			if host := strings.TrimPrefix(strings.TrimPrefix(location, "https://"), "http://"); a.Repository != "" && a.Computed == nil && !strings.Contains(host, "hub.docker.com") {
				image = host
			}
			add("container", plan.Values{"name": n.name, "image": image})
			t.leaveOut(n, "")
		case !slices.ContainsFunc(slices.Concat(n.step.Operations, n.step.Teardown), func(op *plan.Operation) bool { return op.Implementation == location }):
			t.note(n, "Its file %q has no place on the machine, and is not copied there.", a.Name)
		}
	}
}

func (t *translator) fileInputs(n *node, a *tosca.Artifact) plan.Values {
	inputs := plan.Values{"path": a.DeployPath, "name": path.Base(a.Location)}
	if a.Path() == "" {
		inputs["url"] = plan.Location(a)
		return inputs
	}
	// An input reaches a script as a variable, of which Linux allows 128 KiB.
	const largest = 90_000
	content, found := n.Within.Content(a)
	switch {
	case !found:
		t.gap(target.Incomplete, n, "Its file %q is not at hand.", a.Location)
	case len(content) > largest:
		t.gap(target.Incomplete, n, "Its file %q is larger than the %d bytes that Heat can pass on; the machine can fetch it from an address instead.", a.Location, largest)
	default:
		inputs["content"] = base64.StdEncoding.EncodeToString(content)
	}
	return inputs
}

func (t *translator) noteOtherOperations(n *node) {
	for _, face := range n.Template.Interfaces.Values() {
		for _, def := range face.Operations.Values() {
			if def.Implementation == nil || def.Implementation.Primary == nil {
				continue
			}
			is := func(op *plan.Operation) bool { return op.Definition == def }
			if !slices.ContainsFunc(n.step.Operations, is) && !slices.ContainsFunc(n.step.Teardown, is) {
				t.note(n, "Its step %q is no part of setting it up or removing it, and is not run.", def.Name)
			}
		}
	}
}

// checkSoftware names a node that nothing installs.
func (t *translator) checkSoftware(n *node) {
	switch {
	case len(n.tasks) > 0:
	case len(t.serversOf(n)) > 0:
		t.note(n, "It has no installation steps, so nothing is installed for it.")
	case len(n.step.Operations) > 0:
	case slices.ContainsFunc(n.Lineage, isInstalled):
		t.gap(target.Incomplete, n, "It is on none of this service's machines and has no installation steps, so nothing is created for it.")
	default:
		t.gap(target.Unrealisable, n, "OpenStack has nothing like it, and it is on none of this service's machines.")
	}
}

func isInstalled(typeID string) bool {
	return typeID == "tosca.nodes.SoftwareComponent" || typeID == "tosca.nodes.WebApplication" || typeID == "tosca.nodes.Database"
}

// realiseTasks chains a node's deployments, the first after all that the node needs.
func (t *translator) realiseTasks(n *node) {
	if len(n.tasks) == 0 {
		return
	}
	before := t.infrastructure(n)
	if n.role == software {
		before = t.prerequisites(n)
	}
	for _, k := range n.tasks {
		var inputs object
		for _, name := range sortedKeys(k.inputs) {
			inputs = inputs.with(name, t.setting(n, name, k.inputs[name]))
		}
		if k.op == nil {
			k.config = t.builtInScript(k.builtIn)
		} else {
			k.config = t.configure(n, k, inputs)
		}
		for i, r := range k.deployments {
			t.deploy(r, n, k.servers[i], k.config, inputs).after = before
			if k.teardown {
				r.properties = r.properties.with("actions", []any{"DELETE"})
			}
		}
		before = k.deployments
	}
}

func (t *translator) deploy(r *resource, owner, on *node, config *resource, inputs object) *resource {
	return t.define(r, owner, on.group, "OS::Heat::SoftwareDeployment",
		obj("config", config, "server", t.main(on), "input_values", some(data(inputs))))
}

func (t *translator) builtInScript(name string) *resource {
	r := t.resource("service.script." + name)
	if r.kind == "" {
		script, _ := scripts.ReadFile("scripts/" + name + ".sh") // it is embedded
		t.define(r, nil, nil, "OS::Heat::SoftwareConfig", obj("group", "script", "config", string(script)))
	}
	return r
}

func (t *translator) configure(n *node, k *task, inputs object) *resource {
	implementation := k.op.Definition.Implementation
	for _, needed := range implementation.Dependencies {
		if needed.DeployPath == "" || !slices.Contains(n.Template.Artifacts.Values(), needed) {
			t.gap(target.Incomplete, n, "The file %q, which its step %q needs, has no place on the machine.", needed.Location, k.op.Definition.Name)
		}
	}
	if implementation.Timeout > 0 {
		t.note(n, "Its step %q has no time limit of its own, since Heat has only one for the whole service.", k.op.Definition.Name)
	}
	var declared []any
	for _, input := range inputs {
		declared = append(declared, obj("name", input.key))
	}
	hook := hookFor(implementation.Primary)
	return t.define(t.resource(k.deployments[0].name+".config"), n, nil, "OS::Heat::SoftwareConfig",
		obj("group", hook, "inputs", some(declared), "config", t.script(n, implementation.Primary, hook)))
}

// hookFor returns the agent's hook that runs a file.
func hookFor(a *tosca.Artifact) string {
	switch strings.ToLower(path.Ext(a.Location)) {
	case ".yaml", ".yml":
		return "ansible"
	case ".pp":
		return "puppet"
	case ".sls":
		return "salt"
	}
	return "script"
}

func (t *translator) script(n *node, a *tosca.Artifact, hook string) any {
	content, found := n.Within.Content(a)
	if !found || !utf8.Valid(content) {
		// Heat's clients look for it beside the template, as it was beside the plan's.
		location := plan.Location(a)
		if beside := path.Dir(n.Within.Path) + "/"; a.Path() != "" {
			location = strings.TrimPrefix(location, beside)
		}
		switch {
		case found:
			t.gap(target.Incomplete, n, "Its script %q is not UTF-8 text.", location)
		case strings.Contains(location, "://"):
			t.gap(target.Incomplete, n, "Its script %q is not at hand, as Libretto fetches none from the web.", path.Base(location))
		default:
			t.gap(target.Incomplete, n, "Its script %q is not at hand, and has to be supplied with the stack.", location)
		}
		return obj("get_file", location)
	}
	script := strings.ReplaceAll(string(bytes.TrimPrefix(content, []byte("\uFEFF"))), "\r\n", "\n")
	// The hook executes the file, so it must name its interpreter.
	if hook == "script" && !strings.HasPrefix(script, "#!") {
		interpreter := "bash"
		if path.Ext(a.Location) == ".py" || a.Type.Is("tosca.artifacts.Implementation.Python") {
			interpreter = "python3"
		}
		script = "#!/usr/bin/env " + interpreter + "\n" + script
	}
	return script
}

// read returns one of a task's outputs.
func (k *task) read(name string) attribute {
	if !slices.Contains(k.results, name) {
		k.results = append(k.results, name)
	}
	return k.deployments[0].attribute(name)
}

// declareResults comes last, when it is known which outputs of a script are read.
func (t *translator) declareResults() {
	for _, n := range t.nodes {
		for _, k := range n.tasks {
			var outputs []any
			for _, name := range k.results {
				outputs = append(outputs, obj("name", name))
			}
			k.config.properties = k.config.properties.with("outputs", some(outputs))
		}
	}
}
