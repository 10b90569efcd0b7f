package heat_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"libretto/internal/corpus"
	"libretto/internal/target"
	"libretto/internal/target/heat"
)

func TestFlavorAndImage(t *testing.T) {
	machine := order{topology: `
  node_templates:
    vm:
      type: Compute
      capabilities:
        host: {properties: {num_cpus: 2, mem_size: 4 GB, disk_size: 30 GB}}
        os: {properties: {type: Linux, distribution: Debian, version: 12.0}}`}
	translation := machine.translate(t)
	expectGaps(t, translation)
	expect(t, translation.Document,
		"resources vm properties flavor", "{get_param: flavor_2cpu_3815mib_28gib}",
		"parameters flavor_2cpu_3815mib_28gib default", "m1.medium",
		"parameters image_debian_12 default", "debian-12",
		"resources vm properties user_data_format", "RAW")

	machine.offer = &heat.Offer{Network: "lan", KeyName: "ops",
		Flavors: []heat.Flavor{{Name: "big", VCPUs: 4, RAM: 4096, Disk: 40}, {Name: "fit", VCPUs: 2, RAM: 4096, Disk: 30},
			{Name: "diskless", VCPUs: 2, RAM: 4096}, {Name: "short", VCPUs: 2, RAM: 3800, Disk: 30}},
		Images: []heat.Image{{Name: "Ubuntu 12.04"}, {Name: "debian-11-20121201"}, {Name: "Debian 12.5"}}}
	expect(t, machine.translate(t).Document,
		"resources vm properties flavor", "fit", "resources vm properties image", "Debian 12.5",
		"resources vm properties key_name", "ops", "parameters network default", "lan")

	machine.offer = &heat.Offer{Flavors: []heat.Flavor{{Name: "tiny", VCPUs: 1, RAM: 512, Disk: 1}},
		Images: []heat.Image{{Name: "cirros"}}, Types: []string{"OS::Nova::Server"}}
	expectGaps(t, machine.translate(t), "unrealisable vm: This cloud has no machine size with at least 2 vCPU",
		"unrealisable vm: This cloud has no image of debian 12", "unrealisable vm: This cloud does not offer the networks")
}

func TestDerivedTypesAndUnusedSettings(t *testing.T) {
	translation := order{types: `
node_types:
  Machine:
    derived_from: Compute
    properties: {flavor: {type: string}, image: {type: string}, colour: {type: string}, shape: {type: string, default: box}}
  Queue: {derived_from: tosca.nodes.Root}`, topology: `
  node_templates:
    vm: {type: Machine, properties: {flavor: gpu.large, image: golden, colour: red}}
    queue: {type: Queue}
  policies:
    - fast: {type: tosca.policies.Performance}`}.translate(t)
	expect(t, translation.Document, "resources vm properties flavor", "gpu.large", "resources vm properties image", "golden")
	expectGaps(t, translation, `note vm: OpenStack is not told of these settings, for which Libretto knows no counterpart there: "colour".`,
		"unrealisable queue: OpenStack has nothing like it", `note The rule "fast" is not enforced`)
	if translation.Realisable() {
		t.Error("it can be ordered")
	}
}

func TestOperations(t *testing.T) {
	translation := order{files: map[string]string{"a.sh": "\uFEFFecho a\r\n", "b.py": "print(1)\n", "c.yml": "- hosts: all\n", "logo.txt": "hi"}, types: `
node_types:
  Service:
    derived_from: SoftwareComponent
    attributes: {token: {type: string}}
    capabilities: {api: {type: Endpoint}}
    requirements: [peer: {capability: Endpoint, relationship: ConnectsTo, occurrences: [0, 1]}]`, topology: `
  node_templates:
    one: {type: Compute}
    two: {type: Compute}
    idle: {type: WebServer, requirements: [host: one, dependency: back]}
    back:
      type: Service
      requirements: [host: two]
      artifacts: {logo: {type: tosca.artifacts.File, file: logo.txt, deploy_path: /srv/logo.txt}}
      interfaces:
        Standard:
          start: b.py
          create: {implementation: a.sh, outputs: {made: [SELF, token]}}
          stop: a.sh
          delete: missing.sh
    front:
      type: Service
      requirements:
        - host: one
        - dependency: idle
        - peer: {node: back, relationship: {type: ConnectsTo, interfaces: {Configure: {add_source: a.sh}}}}
      interfaces:
        Standard:
          create:
            implementation: c.yml
            inputs:
              token: {get_attribute: [back, token]}
              key: {token: [{get_operation_output: [back, Standard, start, key]}, ":", 1]}
              peer: {get_attribute: [back, api, ip_address]}`}.translate(t)
	expect(t, translation.Document,
		"resources back.file.logo properties input_values", "{content: aGk=, name: logo.txt, path: /srv/logo.txt}",
		"resources back.create depends_on", "[back.file.logo]",
		"resources back.create.config properties", `{group: script, config: "#!/usr/bin/env bash\necho a\n", outputs: [name: made]}`,
		"resources back.start depends_on", "[back.create]",
		"resources back.start.config properties config", `"#!/usr/bin/env python3\nprint(1)\n"`,
		"resources back.delete.config properties config", "{get_file: missing.sh}",
		"resources back.stop depends_on", "[back.delete]",
		"resources back.stop properties actions", "[DELETE]",
		"resources front.create depends_on", "[one, back.stop]",
		"resources front.create.config properties group", "ansible",
		"resources front.create properties input_values", `{token: {get_attr: [back.create, made]},
			key: {str_split: [":", {get_attr: [back.start, key]}, 1]}, peer: {get_attr: [two.port, fixed_ips, 0, ip_address]}}`,
		"resources front.add_source.back properties server", "{get_resource: two}",
		"resources two properties user_data_format", "SOFTWARE_CONFIG",
		"outputs libretto.attributes value back", "{token: {get_attr: [back.create, made]}}")
	expectGaps(t, translation, `incomplete back: Its script "missing.sh" is not at hand`, "note idle: It has no installation steps")
}

func TestSecretsTravelAsHiddenParameters(t *testing.T) {
	secretive := order{files: map[string]string{"a.sh": "true"}, inputs: map[string]any{"password": "hunter2"}, topology: `
  inputs: {password: {type: string}}
  node_templates:
    vm:
      type: Compute
      interfaces:
        Standard:
          create:
            implementation: a.sh
            inputs:
              plain: {get_input: password}
              computed: {concat: [x, {get_input: password}]}
              late: {concat: ["db://", {get_input: password}, "@", {get_attribute: [SELF, private_address]}]}
              mixed: {list: [{get_input: password}, {get_attribute: [SELF, private_address]}]}
  outputs:
    leak: {value: {concat: [{get_input: password}, {get_attribute: [vm, private_address]}]}}`}
	translation := secretive.translate(t)
	if shown := fmt.Sprint(string(translation.Document), translation.Gaps); strings.Contains(shown, "hunter2") || !bytes.Contains(translation.Private, []byte(`"xhunter2"`)) {
		t.Fatal(shown)
	}
	address := "{get_attr: [vm.port, fixed_ips, 0, ip_address]}"
	expect(t, translation.Document,
		"resources vm.create properties input_values", `{plain: {get_param: password}, computed: {get_param: vm_computed},
			late: {list_join: ["", ["db://", {get_param: password}, "@", `+address+`]]}, mixed: {list: [{get_param: password}, `+address+`]}}`,
		"parameters password hidden", "true", "parameters password default", "null", "parameters vm_computed hidden", "true",
		"outputs leak value", "(secret)")
	other := secretive.with(map[string]any{"password": "swordfish"}).translate(t)
	if !bytes.Equal(other.Document, translation.Document) || other.Digest() == translation.Digest() {
		t.Error("a secret must change the digest, and nothing of the document")
	}
}

func TestInputsWithoutValuesBecomeParameters(t *testing.T) {
	translation := order{topology: `
  inputs:
    network: {type: string, constraints: [min_length: 2]}
    port: {type: integer, constraints: [in_range: [1, 9000]]}
    room: {type: scalar-unit.size}
    password: {type: string}
  node_templates:
    vm: {type: Compute, capabilities: {endpoint: {properties: {port: {get_input: port}}}}}
    disk: {type: BlockStorage, properties: {name: {get_input: network}, size: {get_input: room}}}
    store: {type: ObjectStorage, properties: {name: {get_input: password}}}
  outputs:
    text: {value: {concat: [":", {get_input: port}]}}`}.translate(t)
	expect(t, translation.Document,
		"parameters network", "{type: string, constraints: [length: {min: 2}]}",
		"parameters port constraints", "[range: {min: 1}, range: {max: 9000}]",
		"parameters password hidden", "true",
		"resources vm.port properties network", "{get_param: network-2}",
		"resources disk properties size", "{get_param: room_gib}",
		"outputs text value", `{list_join: ["", [":", str_replace: {template: $value, params: {$value: {get_param: port}}}]]}`)
	if !translation.Realisable() {
		t.Error(translation.Gaps)
	}
}

func TestEndpointsAndNetworks(t *testing.T) {
	translation := order{topology: `
  node_templates:
    vm: {type: Compute}
    web:
      type: WebServer
      requirements: [host: vm]
      capabilities:
        data_endpoint: {properties: {network_name: PUBLIC, protocol: https}}
        admin_endpoint: {properties: {ports: {media: {protocol: udp, target_range: [6000, 6010]}}}}
    lan: {type: tosca.nodes.network.Network, properties: {cidr: 10.1.0.0/24, start_ip: 10.1.0.5, end_ip: 10.1.0.9}}
    old: {type: tosca.nodes.network.Network, properties: {network_name: office}}
    second: {type: tosca.nodes.network.Port, properties: {order: 1}, requirements: [binding: vm, link: old]}
    first: {type: tosca.nodes.network.Port, properties: {ip_address: 10.1.0.7}, requirements: [binding: vm, link: lan]}`}.translate(t)
	media := "{protocol: udp, port_range_min: 6000, port_range_max: 6010, remote_ip_prefix: "
	expect(t, translation.Document,
		"resources vm properties networks", "[port: {get_resource: first}, port: {get_resource: second}]",
		"resources first properties fixed_ips", "[{ip_address: 10.1.0.7, subnet: {get_resource: lan.subnet}}]",
		"resources second properties network", "office", "resources old", "null",
		"resources lan.subnet properties allocation_pools", "[{start: 10.1.0.5, end: 10.1.0.9}]",
		"resources vm.floating_ip properties port_id", "{get_resource: first}",
		"resources vm.floating_ip depends_on", "[lan.router_interface]",
		"resources vm.security_group properties rules", "[{protocol: tcp, port_range_min: 443, port_range_max: 443, remote_ip_prefix: 0.0.0.0/0}, "+
			media+"10.0.0.0/8}, "+media+"172.16.0.0/12}, "+media+"192.168.0.0/16}]")
}

func TestVolumes(t *testing.T) {
	translation := order{topology: `
  inputs: {extra: {type: scalar-unit.size, default: 0 GB}}
  node_templates:
    vm:
      type: Compute
      requirements:
        - local_storage: {node: new, relationship: {type: AttachesTo, properties: {location: /data}}}
        - local_storage: {node: old, relationship: {type: AttachesTo, properties: {location: /dev/vdc}}}
        - local_storage: {node: none, relationship: {type: AttachesTo, properties: {location: /extra}}}
    new: {type: BlockStorage, properties: {name: a, size: 11 GB}}
    old: {type: BlockStorage, properties: {name: b, volume_id: abc}}
    none: {type: BlockStorage, properties: {name: c, size: {get_input: extra}}}
    files: {type: ObjectStorage, properties: {name: d, maxsize: 1 GB}}`}.translate(t)
	expect(t, translation.Document, "resources new properties size", "11",
		"resources old", "null", "resources none", "null", "resources vm.attachment.none", "null",
		"resources vm.attachment.old properties", "{instance_uuid: {get_resource: vm}, volume_id: abc, mountpoint: /dev/vdc}",
		"resources files properties", "{name: d, PurgeOnDelete: true, X-Container-Meta: {Quota-Bytes: 1000000000}}")
	expectGaps(t, translation, "note vm: The disk new is attached to it, but is not formatted or mounted.")
}

func TestAutoscalingWiki(t *testing.T) {
	translation := starter(t, "wiki-autoscaling", map[string]any{"web_processors": 2})
	expectGaps(t, translation)
	expectGaps(t, starter(t, "wiki", nil))
	expect(t, translation.Document, "resources web_machine.group properties resource type", "OS::Heat::Stack")
	expect(t, translation.Files["main.yaml"],
		"resources web_machine.group properties min_size", "2", "resources web_machine.group properties max_size", "6",
		"resources web_machine.group properties resource type", "web_machine.member.yaml",
		"resources web_machine.group depends_on", "[pages.create, database_machine, database_machine.mount.database_disk]",
		"resources web_machine.alarm.cpu_high properties threshold", "420000000000",
		"resources web_machine.scale_in properties scaling_adjustment", "-1",
		"resources balancer.listener properties protocol_port", "80",
		"resources balancer.pool properties lb_algorithm", "LEAST_CONNECTIONS",
		"resources web_machine.floating_ip", "null")
	expect(t, translation.Files["web_machine.member.yaml"],
		"parameters admin_password hidden", "true",
		"resources balancer.member.web_machine properties address", "{get_attr: [web_machine.port, fixed_ips, 0, ip_address]}",
		"resources wiki.configure properties server", "{get_resource: web_machine}")
}

func TestMeaningOfSamples(t *testing.T) {
	for file, pairs := range map[string][]string{
		"monitoring/tosca_monitoring_scaling.yaml": {
			"resources my_server_1.group properties desired_capacity", "3",
			"resources my_server_1.group properties resource type", "OS::Nova::Server",
			"resources my_server_1.alarm.low_cpu_usage properties alarm_actions", `[list_join: ["", [trust+, get_attr: [my_server_1.scale_in, signal_url]]]]`},
		"nfv/tosca_placement_policy_soft_affinity.yaml": {
			"resources my_compute_placement_policy.placement properties policies", "[soft-affinity]"},
		"etsi_nfv/tosca_nfv_vdu_affinity_with_scope_nfvi.yaml": {
			"resources AntiAffinity.placement properties policies", "[anti-affinity]",
			"resources VDU2 properties scheduler_hints", "{group: {get_resource: AntiAffinity.placement}}"},
		"etsi_nfv/tosca_nfv_vnf_vdu_cp_vl_blockstorage_with_scaling.yaml": {
			"resources VDU1.group properties max_size", "3", "resources VDU1.group properties desired_capacity", "1",
			"resources VDU1.scale_out properties scaling_adjustment", "1", "resources VL1.subnet properties cidr", "11.11.0.0/24"},
		"etsi_nfv/tosca_nfv_cp.yaml": {"resources CP1 properties binding:vnic_type", "direct-physical"},
		"tosca_software_component_multiple_hosts.yaml": {
			"resources my_software.start.on.server2 depends_on", "[my_software.create, my_software.create.on.server2]"},
	} {
		t.Run(file, func(t *testing.T) {
			expect(t, translate(t, load(t, corpus.Path(t, "heat-translator", file)), nil, nil).Document, pairs...)
		})
	}
}

func TestTextSurvivesYAML(t *testing.T) {
	keyed := map[string]any{}
	for _, text := range awkward {
		keyed[text.(string)] = text
	}
	values := map[string]any{"list": awkward, "map": keyed, "nested": []any{keyed, []any{awkward}, map[string]any{"a": awkward}}}
	translation := order{inputs: map[string]any{"values": values}, topology: `
  inputs: {values: {type: map}}
  node_templates: {}
  outputs: {all: {value: {get_input: values}}}`}.translate(t)
	if got := find(parse(t, translation.Document), "outputs all value"); !sameJSON(t, got, values) {
		t.Errorf("got %#v", got)
	}
}

func TestNamesNeverCollide(t *testing.T) {
	translation := order{topology: `
  node_templates: {a: {type: Compute}, a.port: {type: Compute}, a-port: {type: Compute}, a/port: {type: Compute}, 日本: {type: Compute}, 中国: {type: Compute}}`}.translate(t)
	if resources := find(parse(t, translation.Document), "resources").(map[string]any); len(resources) != 2*6+1 {
		t.Error(resources)
	}
}

func TestLosses(t *testing.T) {
	driver, err := heat.Kind{}.Open(heat.CloudsYAML(heat.Fields{AuthURL: "https://cloud.invalid", CredentialID: "a", CredentialSecret: "b"}))
	must(t, err)
	copies := func(count int) *target.Translation {
		return order{topology: fmt.Sprintf("\n  node_templates: {vm: {type: Compute, capabilities: {scalable: {properties: {default_instances: %d}}}}}", count)}.translate(t)
	}
	first, wiki := shop.translate(t), starter(t, "wiki-autoscaling", nil)
	for _, c := range []struct {
		from, to *target.Translation
		want     string
	}{
		{first, shop.with(map[string]any{"cpus": 8, "password": "x", "greeting": "hi"}).translate(t), "[]"},
		{first, shop.with(map[string]any{"system": "ubuntu"}).translate(t), "[vm: This machine would be made anew, and lose all that is stored on it, since this changes: image.]"},
		{first, copies(1), "[disk: This disk would be deleted"},
		{copies(2), copies(3), "[]"},
		{copies(3), copies(2), "[vm: 1 of the 3 copies"},
		{wiki, starter(t, "wiki-autoscaling", map[string]any{"fewest_machines": 1, "storage": "30 GB"}), "[]"},
	} {
		losses, err := driver.Losses(c.from, c.to)
		if got := fmt.Sprint(losses); err != nil || !strings.HasPrefix(got, c.want) {
			t.Errorf("got %s, %v; want %s", got, err, c.want)
		}
	}
}

func TestTheStarterMachineKeepsItselfAndItsDisk(t *testing.T) {
	driver, err := heat.Kind{}.Open(heat.CloudsYAML(heat.Fields{AuthURL: "https://cloud.invalid", CredentialID: "a", CredentialSecret: "b"}))
	must(t, err)
	machine := func(disks int, size string) *target.Translation {
		inputs := map[string]any{"data_disks": disks, "data_size": size, "ssh_key": "ssh-ed25519 AAAA ada: #1"}
		return translate(t, starterItem(t, "virtual-machine/virtual-machine"), inputs, nil)
	}
	bare, small, large := machine(0, "10 GB"), machine(1, "10 GB"), machine(1, "20 GB")
	expectGaps(t, small)
	expect(t, []byte(find(parse(t, small.Document), "resources server properties user_data").(string)),
		"ssh_authorized_keys", `["ssh-ed25519 AAAA ada: #1"]`)
	if losses, err := driver.Losses(bare, small); len(losses) > 0 || err != nil {
		t.Errorf("adding a disk loses %v, %v", losses, err)
	}
	for to, want := range map[*target.Translation]int{bare: 0, small: 1, large: 0, machine(1, "1 TB"): 0} {
		if obstacles, err := driver.Obstacles(large, to); len(obstacles) != want || err != nil {
			t.Errorf("got %v, %v; want %d for\n%s", obstacles, err, want, to.Document)
		}
	}
}
