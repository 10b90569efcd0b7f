package tosca_test

import (
	"encoding/json"
	"strings"
	"testing"

	"libretto/internal/tosca"
)

// inputs is an Env with nothing but the defaults of a template's inputs.
type inputs struct{ *tosca.Template }

func (i inputs) Input(name string) (any, error) {
	if def := i.Inputs.Get(name); def.Default != nil {
		return def.Default.Value, nil
	}
	return nil, nil
}

func (inputs) Query(*tosca.Expr) (any, error) { return tosca.Pending{Reason: "later"}, nil }

func TestFunctions(t *testing.T) {
	const preamble = header20 + `data_types:
  Size: {derived_from: scalar, data_type: integer, units: {B: 1}, prefixes: {"": 1, M: 1000000, G: 1000000000, Gi: 1073741824}}
node_types: {N: {attributes: {a: {type: boolean}}}}
functions: {mine: {signatures: [{result: string}]}}
service_template:
  node_templates: {n: {type: N}}
  inputs:
    size: {type: Size, default: 10 GB}
    release: {type: version, default: "9.6"}
    when: {type: timestamp, default: "2024-04-14T12:00:00+02:00"}
    ports: {type: map, default: {http: [80, 8080], ssh: [22]}}
    unset: {type: integer, required: false}
  outputs:
    x:
      value: `
	for expression, want := range map[string]string{
		`{$and: [true, {$not: [false]}, {$xor: [true, false]}]}`:                "true",
		`{$or: [{$get_attribute: [n, a]}, true]}`:                               "true",
		`{$and: [{$get_attribute: [n, a]}, true]}`:                              "(pending)",
		`{$concat: [a, $mine]}`:                                                 "(pending)",
		`{$equal: [{$get_input: size}, 10000 MB]}`:                              "true",
		`{$less_than: [{$get_input: size}, 10 GiB]}`:                            "true",
		`{$less_than: [{$get_input: release}, "15.0"]}`:                         "true",
		`{$less_than: [{$get_input: release}, 9.10]}`:                           "true",
		`{$greater_than: [{$get_input: release}, 9.6.0.beta]}`:                  "true",
		`{$equal: [{$get_input: when}, "2024-04-14T10:00:00Z"]}`:                "true",
		`{$greater_or_equal: [{$get_input: unset}, 0]}`:                         "false",
		`{$less_or_equal: [1, 1.5]}`:                                            "true",
		`{$valid_values: [{$get_input: size}, [1 GB, 10000000000 B]]}`:          "true",
		`{$matches: [abc1, "[a-z]+"]}`:                                          "true",
		`{$matches: [abc1, "^[a-z]+$"]}`:                                        "false",
		`{$matches: [abc, "^(?=.*[0-9]).{1,2048}$"]}`:                           "false",
		`{$matches: [abc1, "^(?=.*[0-9]).{1,2048}$"]}`:                          "true",
		`{$has_prefix: [[1, 2, 3], [1, 2]]}`:                                    "true",
		`{$has_suffix: [[1, 2, 3], [1, 2]]}`:                                    "false",
		`{$contains: [[1, 2, 3], [1, 3]]}`:                                      "false",
		`{$contains: [libretto, bre]}`:                                          "true",
		`{$has_entry: [{$get_input: ports}, [22]]}`:                             "true",
		`{$has_key: [{$get_input: ports}, ftp]}`:                                "false",
		`{$has_all_keys: [{$get_input: ports}, [ssh, http]]}`:                   "true",
		`{$has_any_key: [{$get_input: ports}, [ftp]]}`:                          "false",
		`{$has_all_entries: [[1, 2], [2, 3]]}`:                                  "false",
		`{$has_any_entry: [[1, 2], [2, 3]]}`:                                    "true",
		`{$get_input: [ports, http, 1]}`:                                        "8080",
		`{$get_input: [ports, http, 2]}`:                                        `input "ports": a list of 2 has no entry 2`,
		`{{$concat: [a, b]}: 1, $$c: 2}`:                                        "{$c: 2, ab: 1}",
		`{$length: [größe]}`:                                                    "5",
		`{$concat: [[a], [b, c]]}`:                                              "[a, b, c]",
		`{$concat: [$$get_input, ":", 80]}`:                                     "$get_input:80",
		`{$join: [[a, b], ", "]}`:                                               "a, b",
		`{$token: ["a:b/c", ":/", 2]}`:                                          "c",
		`{$token: ["a:b", ":", 2]}`:                                             "token has no part 2 in a text of 2 parts",
		`{$union: [[1, 2, 2], [3, 1]]}`:                                         "[1, 2, 3]",
		`{$intersection: [[1, 2, 2], [3, 2]]}`:                                  "[2]",
		`{$sum: [9007199254740992, 1]}`:                                         "9007199254740993",
		`{$sum: [9223372036854775807, 1]}`:                                      "sum gives a number too large for an integer",
		`{$sum: [{$get_input: size}, 500 MB]}`:                                  "10500000000 B",
		`{$difference: [{$get_input: size}, 4 GB]}`:                             "6 GB",
		`{$product: [{$get_input: size}, 3]}`:                                   "30 GB",
		`{$product: [2, 1.25]}`:                                                 "2.5",
		`{$quotient: [7, 2]}`:                                                   "3.5",
		`{$remainder: [7, 4]}`:                                                  "3",
		`{$remainder: [{$get_input: size}, 3]}`:                                 "1 B",
		`[{$round: [3.5]}, {$round: [3.53]}, {$floor: [-1.5]}, {$ceil: [1.2]}]`: "[3, 4, -2, 2]",
	} {
		template := mustCheck(t, preamble+expression)
		v, err := tosca.Eval(template.Outputs.Get("x").Value, inputs{template})
		got := tosca.Format(v)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s = %s, want %s", expression, got, want)
		}
	}
}

func TestConvert(t *testing.T) {
	template := mustCheck(t, header13+`data_types:
  Disk:
    properties:
      size: {type: scalar-unit.size, constraints: [greater_than: 0 GB]}
      mount: {type: string, default: /data}
topology_template:
  inputs:
    count: {type: integer}
    ratio: {type: float}
    flag: {type: boolean}
    ports: {type: range}
    release: {type: version}
    size: {type: scalar-unit.size, constraints: [valid_values: [4 GB, 4096 MiB]]}
    rate: {type: scalar-unit.bitrate}
    disks: {type: list, entry_schema: Disk}
`)
	for _, c := range []struct{ input, value, want string }{
		{"count", `" 12 "`, `12`},
		{"count", `9007199254740993`, `9007199254740993`},
		{"count", `9223372036854775808`, "must be a whole number between"},
		{"count", `1.5`, "must be a whole number"},
		{"ratio", `"1,5"`, "must not have a comma"},
		{"flag", `false`, `false`},
		{"ports", `[1, "UNBOUNDED"]`, `[1,"UNBOUNDED"]`},
		{"release", `1.10`, `"1.10"`},
		{"size", `"4000 mb"`, `"4000 MB"`},
		{"size", `"4GiB"`, `"4 GiB"`},
		{"size", `"4096 MB"`, "must be 4 GB or 4096 MiB"},
		{"size", `"1,5 GB"`, "must not have a comma"},
		{"rate", `"1 mbps"`, "must have one of the units"},
		{"disks", `[{"size": "1 GB"}]`, `[{"mount":"/data","size":"1 GB"}]`},
		{"disks", `[{"size": "1 GB"}, {"size": "0 GB"}]`, "1.size must be more than 0 GB"},
		{"disks", `[{"mount": "/"}]`, "0.size is required"},
		{"disks", `[{"size": "1 GB", "speed": 1}]`, "0.speed is not a known field"},
	} {
		data, err := tosca.ParseData("value", []byte(c.value))
		if err != nil {
			t.Fatal(err)
		}
		v, violations := tosca.Convert(data, &template.Inputs.Get(c.input).Schema, nil)
		got, _ := json.Marshal(v)
		if len(violations) > 0 {
			got = []byte(violations[0].Error())
		}
		if !strings.HasPrefix(string(got), c.want) {
			t.Errorf("%s %s: got %s, want %s", c.input, c.value, got, c.want)
		}
	}
}
