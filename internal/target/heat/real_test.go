package heat_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"libretto/internal/store"
	"libretto/internal/target"
	"libretto/internal/target/heat"
	"libretto/internal/target/heat/heattest"
)

// A run is one service on the real Heat.
type run struct {
	*testing.T
	cloud   *heattest.Server
	driver  target.Driver
	service target.Service
}

func newRun(t *testing.T) *run {
	r := &run{T: t, cloud: heattest.Cloud(t), service: target.Service{ID: store.NewID(), Name: "test"}}
	r.restart()
	return r
}

// restart stands for a new process, which knows only what is stored.
func (r *run) restart() {
	var err error
	r.driver, err = heat.Kind{}.Open(r.cloud.Credentials)
	must(r, err)
}

func (r *run) until(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(4 * time.Minute); !done(); time.Sleep(300 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("waited in vain until", what)
		}
	}
}

func (r *run) observe(translation *target.Translation) *target.Status {
	r.Helper()
	status, err := r.driver.Observe(r.Context(), r.service, translation)
	must(r, err)
	return status
}

func (r *run) settle(translation *target.Translation, want target.Phase) (status *target.Status) {
	r.Helper()
	r.until("the stack settles", func() bool {
		status = r.observe(translation)
		return status.Phase != target.Working
	})
	if status.Phase != want || want == target.Ready && status.Reason != "" {
		r.Fatalf("want %s, have %+v", want, status)
	}
	return status
}

func (r *run) apply(translation *target.Translation, want target.Phase) *target.Status {
	r.Helper()
	var stored *target.Translation
	text, err := json.Marshal(translation)
	must(r, errors.Join(err, json.Unmarshal(text, &stored)))
	must(r, r.driver.Apply(r.Context(), r.service, stored))
	return r.settle(translation, want)
}

func (r *run) drift(translation *target.Translation) string {
	r.Helper()
	findings, err := r.driver.Drift(r.Context(), r.service, translation)
	must(r, err)
	return fmt.Sprint(findings)
}

func (r *run) repair(translation *target.Translation) *target.Status {
	r.Helper()
	must(r, r.driver.Repair(r.Context(), r.service, translation))
	return r.settle(translation, target.Ready)
}

func (r *run) remove() {
	r.Helper()
	r.until("the stack is gone", func() bool {
		gone, err := r.driver.Remove(r.Context(), r.service)
		must(r, err)
		return gone
	})
	if left := r.cloud.Stacks(r.service.ID); len(left) > 0 {
		r.Fatal("left behind:", left)
	}
}

func (r *run) stack() heattest.Stack { return r.cloud.Stacks(r.service.ID)[0] }

func (r *run) contains(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("want %q in %s", part, text)
		}
	}
}

var shop = order{
	files: map[string]string{"install.sh": "echo \"$greeting\"\n"},
	topology: `
  inputs:
    greeting: {type: string, default: hello}
    password: {type: string, default: "correct horse"}
    cpus: {type: integer, default: 1}
    system: {type: string, default: debian}
  node_templates:
    vm:
      type: Compute
      capabilities:
        host: {properties: {num_cpus: {get_input: cpus}}}
        os: {properties: {distribution: {get_input: system}}}
      requirements:
        - local_storage: {node: disk, relationship: {type: AttachesTo, properties: {location: /data}}}
    disk: {type: BlockStorage, properties: {name: data, size: 5 GiB}}
    app:
      type: SoftwareComponent
      requirements: [host: vm]
      interfaces:
        Standard:
          create: {implementation: install.sh, inputs: {greeting: {get_input: greeting}, password: {get_input: password}}}
  outputs:
    url: {value: {concat: ["http://", {get_attribute: [vm, private_address]}, ":", 8080]}}`,
}

func id(status *target.Status, node string) any { return status.Attributes[node]["tosca_id"] }

// The stories are subtests, so that they wait for Heat together.
func TestRealHeat(t *testing.T) {
	heattest.Cloud(t)
	t.Parallel()
	start, wait := together(t)
	defer wait()
	for name, story := range map[string]func(*run){
		"order, change, upgrade and removal": orderToRemoval,
		"failure, retry and roll back":       failure,
		"kill and resume":                    killAndResume,
		"drift":                              drift,
		"drift in a group":                   driftInAGroup,
		"edits by hand":                      editsByHand,
		"another's stack":                    anothersStack,
		"text stays text":                    textStaysText,
		"connection":                         connection,
		"wiki":                               wiki,
		"autoscaling wiki":                   autoscalingWiki,
	} {
		start(name, func(t *testing.T) { story(newRun(t)) })
	}
}

func orderToRemoval(r *run) {
	first := shop.translate(r)
	if status := r.observe(first); status.Phase != target.Pending {
		r.Fatal("before the order:", status)
	}
	before := r.apply(first, target.Ready)
	if before.Outputs["url"] != "http://127.0.0.1:8080" || before.Attributes["vm"]["private_address"] != "127.0.0.1" ||
		before.Attributes["disk"]["volume_id"] == nil || before.Nodes["app"].Phase != target.Ready {
		r.Fatalf("%+v", before)
	}
	if r.apply(first, target.Ready); r.stack().Status != "CREATE_COMPLETE" {
		r.Error("applying the same again made it", r.stack().Status)
	}
	var shown json.RawMessage
	if r.cloud.Call(http.MethodGet, r.stack().Path(), nil, &shown); strings.Contains(string(shown), "correct horse") {
		r.Error("Heat shows the secret")
	}

	changed := shop.with(map[string]any{"cpus": 4, "password": "battery staple"}).translate(r)
	if status := r.observe(changed); status.Phase != target.Pending {
		r.Fatal("before the change:", status)
	}
	after := r.apply(changed, target.Ready)
	if id(after, "vm") != id(before, "vm") || id(after, "disk") != id(before, "disk") {
		r.Error("a change that loses nothing replaced something")
	}

	upgrade := shop
	upgrade.topology = "\n  node_templates:\n    disk: {type: BlockStorage, properties: {name: data, size: 9 GiB}}"
	after = r.apply(upgrade.translate(r), target.Ready)
	var listed struct{ Resources []any }
	if r.cloud.Call(http.MethodGet, r.stack().Path()+"/resources", nil, &listed); len(listed.Resources) != 1 || id(after, "disk") != id(before, "disk") {
		r.Error("want only the old disk, have", listed)
	}
	r.remove()
	r.remove()
}

func failure(r *run) {
	first := shop.translate(r)
	undo := r.cloud.Fail(r.service.ID, "disk", "No room for correct horse")
	status := r.apply(first, target.Failed)
	r.contains(status.Nodes["disk"].Reason, "No room for (secret)")
	if status.Nodes["app"].Phase != target.Pending || strings.Contains(fmt.Sprint(status), "horse") {
		r.Errorf("%+v", status)
	}
	undo()
	before := r.apply(first, target.Ready)

	undo = r.cloud.Fail(r.service.ID, "vm", "No valid host was found")
	status = r.apply(shop.with(map[string]any{"cpus": 8}).translate(r), target.Failed)
	r.contains(status.Nodes["vm"].Reason, "No valid host")
	undo()
	if after := r.apply(first, target.Ready); id(after, "disk") != id(before, "disk") {
		r.Error("rolling back replaced the disk")
	}
}

func killAndResume(r *run) {
	first := shop.translate(r)
	release := r.cloud.Hold(r.service.ID, "vm")
	// Each is cut off at another point, or races with the others.
	var group sync.WaitGroup
	for _, patience := range []int{1, 30, 100, 300, 1000, 60_000, 60_000} {
		r.restart()
		driver := r.driver
		group.Go(func() {
			ctx, cancel := context.WithTimeout(r.Context(), time.Duration(patience)*time.Millisecond)
			defer cancel()
			if err := driver.Apply(ctx, r.service, first); err != nil && !target.CanRetry(err) {
				r.Error(err)
			}
		})
	}
	group.Wait()
	r.until("the disk is there and the machine is not", func() bool {
		nodes := r.observe(first).Nodes
		return nodes["disk"].Phase == target.Ready && nodes["vm"].Phase == target.Working && nodes["app"].Phase == target.Pending
	})
	r.restart()
	must(r, r.driver.Apply(r.Context(), r.service, first))
	if err := r.driver.Apply(r.Context(), r.service, shop.with(map[string]any{"cpus": 2}).translate(r)); !target.CanRetry(err) {
		r.Error("want to be told to wait, have", err)
	}
	release()
	r.settle(first, target.Ready)
	if stacks := r.cloud.Stacks(r.service.ID); len(stacks) != 1 {
		r.Error(stacks)
	}
	_, err := r.driver.Remove(r.Context(), r.service)
	must(r, err)
	r.restart()
	r.remove()
}

func drift(r *run) {
	first := shop.translate(r)
	before := r.apply(first, target.Ready)
	r.cloud.Lose(r.service.ID, "vm")
	r.contains(r.drift(first), "vm: It is not in order", "could not be found")
	r.repair(first)
	undo := r.cloud.Break(r.service.ID, "disk", "Expected 'in-use', got 'maintenance'")
	r.contains(r.drift(first), "disk: ", "a repair does not replace it")
	after := r.repair(first)
	if id(after, "vm") == id(before, "vm") || id(after, "disk") != id(before, "disk") {
		r.Errorf("want a new machine with the old disk, have %v after %v", after.Attributes, before.Attributes)
	}
	undo()
	if found := r.drift(first); found != "[]" {
		r.Error(found)
	}
}

func driftInAGroup(r *run) {
	first := order{topology: `
  node_templates:
    disk: {type: BlockStorage, properties: {name: data}}
    vm:
      type: Compute
      capabilities: {scalable: {properties: {max_instances: 2}}}
      requirements: [local_storage: {node: disk, relationship: {type: AttachesTo, properties: {location: /dev/vdb}}}]`}.translate(r)
	before := r.apply(first, target.Ready)
	r.cloud.Lose(r.service.ID, "vm")
	if found := r.drift(first); strings.Count(found, "vm: It is not in order") != 1 {
		r.Error(found)
	}
	after := r.repair(first)
	if id(after, "vm") == id(before, "vm") || id(after, "disk") != id(before, "disk") || id(after, "disk") == nil {
		r.Errorf("want a new machine with the old disk, have %v after %v", after.Attributes, before.Attributes)
	}
}

func editsByHand(r *run) {
	first := order{topology: "\n  node_templates:\n    vm: {type: Compute}"}.translate(r)
	r.apply(first, target.Ready)
	edited := strings.Replace(string(first.Document), "      user_data_format:", "      name: renamed\n      user_data_format:", 1)
	edited = strings.Replace(edited, "\nresources:\n", "\nresources:\n  extra: {type: \"OS::Heat::None\"}\n", 1)
	r.cloud.Call(http.MethodPatch, r.stack().Path(), map[string]any{"template": edited, "parameters": map[string]any{"image_linux": "other"}}, nil)
	r.cloud.Await(r.service.ID, "UPDATE_COMPLETE")
	r.cloud.Call(http.MethodPatch, r.stack().Path()+"/resources/vm.port", map[string]any{"mark_unhealthy": true, "resource_status_reason": "Unplugged"}, nil)
	r.contains(r.drift(first), "vm: It has been changed", "added extra", "image_linux has been changed", "Unplugged")
	r.repair(first)
	if found := r.drift(first); found != "[]" {
		r.Error(found)
	}

	r.cloud.Call(http.MethodDelete, r.stack().Path(), nil, nil)
	r.until("it is deleted", func() bool { return len(r.cloud.Stacks(r.service.ID)) == 0 })
	r.contains(r.drift(first), "deleted from the cloud")
	r.repair(first)
}

func anothersStack(r *run) {
	r.cloud.Call(http.MethodPost, "/stacks", map[string]any{"stack_name": heat.StackName(r.service.ID), "template": "heat_template_version: 2018-08-31"}, nil)
	r.cloud.Await(r.service.ID, "CREATE_COMPLETE")
	_, removal := r.driver.Remove(r.Context(), r.service)
	for _, err := range []error{removal, r.driver.Apply(r.Context(), r.service, shop.translate(r))} {
		if r.contains(fmt.Sprint(err), "leaves it alone"); target.CanRetry(err) {
			r.Error("no retry can help:", err)
		}
	}
	r.cloud.Await(r.service.ID, "CREATE_COMPLETE")
}

func textStaysText(r *run) {
	values := map[string]any{
		"texts": awkward, "big": int64(1<<53 + 1), "small": 1e-7,
		"calls": []any{map[string]any{"get_file": "x"}, map[string]any{"get_param": "OS::stack_id"}, map[string]any{"if": []any{}}},
	}
	translation := order{inputs: map[string]any{"values": values, "password": "a \"b\"\n$c"}, files: map[string]string{"run.sh": "true"}, topology: `
  inputs:
    values: {type: map}
    password: {type: string}
  node_templates:
    vm: {type: Compute}
    filter:
      type: SoftwareComponent
      requirements: [host: vm]
      interfaces:
        Standard:
          create: {implementation: run.sh, inputs: {repeat: {get_input: values}}}
          start: {implementation: run.sh, inputs: {url: {concat: [{get_input: password}, "@", {get_attribute: [vm, private_address]}]}}}`}.translate(r)
	r.apply(translation, target.Ready)
	if got := r.input(r.stack().Path()+"/resources/filter.create", "repeat"); !sameJSON(r, got, values) {
		r.Errorf("got %#v, want %#v", got, values)
	}
	if got := r.input(r.stack().Path()+"/resources/filter.start", "url"); got != "a \"b\"\n$c@127.0.0.1" {
		r.Errorf("got %#v", got)
	}
	if found := r.drift(translation); found != "[]" {
		r.Error(found)
	}
}

// input returns what a deployment hands to its machine.
func (r *run) input(path, name string) any {
	var resource, deployment, config any
	r.cloud.Call(http.MethodGet, path, nil, &resource)
	r.cloud.Call(http.MethodGet, fmt.Sprint("/software_deployments/", find(resource, "resource physical_resource_id")), nil, &deployment)
	r.cloud.Call(http.MethodGet, fmt.Sprint("/software_configs/", find(deployment, "software_deployment config_id")), nil, &config)
	for _, input := range find(config, "software_config inputs").([]any) {
		if find(input, "name") == name {
			return find(input, "value")
		}
	}
	return nil
}

func sameJSON(t testing.TB, a, b any) bool {
	canonical := func(v any) string {
		text, err := json.Marshal(v)
		must(t, err)
		return strings.ReplaceAll(string(text), "e-07", "e-7")
	}
	return canonical(a) == canonical(b)
}

func connection(r *run) {
	tested, err := r.driver.Test(r.Context())
	must(r, err)
	r.contains(tested.Summary, "as demo to the project demo")
	var offer heat.Offer
	must(r, json.Unmarshal(tested.Offer, &offer))
	if !slices.Contains(offer.Types, "OS::Nova::Server") || len(tested.Warnings) != 3 {
		r.Errorf("%+v", tested)
	}
	r.until("no test has left its stack", func() bool {
		var listed struct{ Stacks []heattest.Stack }
		r.cloud.Call(http.MethodGet, "/stacks", nil, &listed)
		return !slices.ContainsFunc(listed.Stacks, func(s heattest.Stack) bool { return strings.Contains(s.Name, "connection-test") })
	})

	auth := find(parse(r, r.cloud.Credentials), "clouds test auth")
	fields := heat.Fields{AuthURL: find(auth, "auth_url").(string), Username: "demo", Password: "wrong", Project: "demo"}
	refused := func(want string) {
		r.Helper()
		driver, err := heat.Kind{}.Open(heat.CloudsYAML(fields))
		must(r, err)
		if _, err = driver.Test(r.Context()); target.CanRetry(err) {
			r.Error("no retry can help:", err)
		}
		r.contains(fmt.Sprint(err), want)
	}
	refused("does not accept the credentials")
	fields.Password, fields.Region = find(auth, "password").(string), "Elsewhere"
	refused("has no Heat")

	var token, made any
	r.cloud.Call(http.MethodGet, fields.AuthURL+"/auth/tokens", nil, &token)
	r.cloud.Call(http.MethodPost, fmt.Sprint(fields.AuthURL, "/users/", find(token, "token user id"), "/application_credentials"),
		map[string]any{"application_credential": map[string]any{"name": r.service.ID, "secret": "of the application"}}, &made)
	fields = heat.Fields{AuthURL: fields.AuthURL, CredentialID: find(made, "application_credential id").(string), CredentialSecret: "of the application"}
	refused("refuses to create stacks for an application credential")
}

func wiki(r *run) {
	status := r.apply(starter(r, "wiki", nil), target.Ready)
	if status.Outputs["address"] != "http://127.0.0.1/mediawiki/" {
		r.Errorf("%+v", status)
	}
}

func autoscalingWiki(r *run) {
	first := starter(r, "wiki-autoscaling", map[string]any{"fewest_machines": 1})
	status := r.apply(first, target.Ready)
	if status.Outputs["address"] != "http://127.0.0.1/mediawiki/" || status.Attributes["web_machine"]["private_address"] != "127.0.0.1" {
		r.Errorf("%+v", status)
	}
	// A change reaches the copy that exists, as well as the one that is added.
	r.apply(starter(r, "wiki-autoscaling", map[string]any{"fewest_machines": 2, "admin_password": "another long one"}), target.Ready)
	var listed struct {
		Resources []struct {
			Name  string `json:"resource_name"`
			Links []struct{ Href string }
		}
	}
	r.cloud.Call(http.MethodGet, r.stack().Path()+"/resources?nested_depth=2", nil, &listed)
	var passwords []any
	for _, resource := range listed.Resources {
		if resource.Name == "wiki.configure" {
			passwords = append(passwords, r.input(resource.Links[0].Href, "admin_password"))
		}
	}
	if fmt.Sprint(passwords) != "[another long one another long one]" {
		r.Error(passwords)
	}
}
