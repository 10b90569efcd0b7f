package form_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"libretto/catalog/form"
	"libretto/catalog/form/formtest"
	"libretto/internal/fault"
	"libretto/internal/tosca"
)

// refusals returns the message for each field that Check refuses.
func refusals(t *testing.T, f *form.Form, values string, opts form.Options) map[string]string {
	t.Helper()
	_, err := f.Check(formtest.Values(t, values), opts)
	if err != nil && !fault.Is(err, fault.Invalid) {
		t.Fatal(err)
	}
	messages := map[string]string{}
	for _, field := range fault.FieldsOf(err) {
		messages[field.Name] = field.Message
	}
	return messages
}

func accepted(t *testing.T, f *form.Form, values string, opts form.Options) string {
	t.Helper()
	typed, err := f.Check(formtest.Values(t, values), opts)
	if err != nil {
		t.Fatalf("%s: %v", values, err)
	}
	return formtest.JSON(t, typed)
}

func TestMessages(t *testing.T) {
	for _, test := range []struct{ definition, value, want string }{
		{`{type: scalar-unit.size, constraints: [in_range: [2 GB, 64 GB]]}`, `"1 GB"`, "Memory must be between 2 GB and 64 GB."},
		{`{type: integer, constraints: [greater_than: 0]}`, `0`, "Memory must be more than 0."},
		{`{type: float, constraints: [greater_or_equal: 0, less_than: 1]}`, `1`, "Memory must be at least 0 and less than 1."},
		{`{type: integer}`, `"5"`, "Memory must be a JSON number, not a string."},
		{`{type: integer}`, `1.5`, "Memory must be a whole number."},
		{`{type: float}`, `1e999`, "Memory must be a finite number."},
		{`{type: integer, default: 1}`, `null`, "Memory cannot be null; give a value, or leave it out."},
		{`{type: string}`, `""`, "Memory is required."},
		{`{type: string, constraints: [min_length: 8]}`, `"short"`, "Memory must have at least 8 characters."},
		{`{type: string, constraints: [pattern: "[a-z]+"]}`, `"abc1"`, "Memory must have only lower-case letters."},
		{`{type: string, constraints: [pattern: '\S+']}`, `"a b"`, "Memory must have no spaces."},
		{`{type: string, constraints: [pattern: '\d{4,6}']}`, `"1"`, "Memory must have between 4 and 6 characters, with only digits."},
		{`{type: string, constraints: [pattern: '/[a-z/:]*']}`, `"a"`, "Memory must start with “/”, and then have only lower-case letters, slashes and “:”."},
		{`{type: string, constraints: [pattern: '[A-Za-z_]\w*']}`, `"1"`,
			"Memory must start with a letter or an underscore, and then have only letters, digits and underscores."},
		{`{type: string, constraints: [pattern: '[^@]+@[^@]+']}`, `"a"`, "Memory must be written like name@example.org."},
		{`{type: string, default: ab-1, constraints: [pattern: '[a-z]+-\d']}`, `"a"`, "Memory must be written like ab-1."},
		{`{type: string, default: ab-1, constraints: [pattern: '[a-z]+-\d'], metadata: {secret: "true"}}`, `"a"`, `Memory must match the pattern [a-z]+-\d.`},
		{`{type: string, constraints: [valid_values: [low, high]]}`, `"no"`, "Memory must be low or high."},
		{`{type: string, metadata: {choices: "{s: Small, l: Large}"}}`, `"m"`, "Memory must be Small (s) or Large (l)."},
		{`{type: list, entry_schema: integer, constraints: [max_length: 1]}`, `[1, 2]`, "Memory must have at most 1 entry."},
		{`{type: list, entry_schema: integer}`, `[1, "x"]`, "Memory, entry 2, must be a whole number."},
		{`{type: map, entry_schema: integer}`, `{"a": "x"}`, "Memory “a” must be a whole number."},
		{`{type: map, entry_schema: integer}`, `{"": 1}`, "Each entry of Memory needs a name."},
		{`{type: tosca.datatypes.Credential}`, `{"user": "me"}`, "Token is required."},
		{`{type: tosca.datatypes.Credential}`, `{"token": "t", "usr": "me"}`, "“usr” is not a known field."},
		{`{type: list}`, `[` + strings.Repeat("1,", form.MaxRows) + `1]`, "Memory has more than the limit of 1000 entries."},
	} {
		f := formtest.Inputs(t, "memory: "+test.definition)
		got := slices.Collect(maps.Values(refusals(t, f, `{"memory": `+test.value+`}`, form.Options{})))
		if !slices.Equal(got, []string{test.want}) {
			t.Errorf("%s: got %q, want %q", test.definition, got, test.want)
		}
	}
}

func TestSecretsByName(t *testing.T) {
	for definition, want := range map[string]bool{
		"db_pwd: {type: string}":                               true,
		"adminPassword: {type: string}":                        true,
		"GITLAB_TOKEN: {type: string}":                         true,
		"minio_secretkey: {type: string}":                      true,
		"ssh-private-key: {type: string}":                      true,
		"vnc_pass: {type: string}":                             true,
		"passwords: {type: map, entry_schema: string}":         true,
		"login: {type: tosca.datatypes.Credential}":            true,
		"logins: {type: list, entry_schema: Credential}":       true,
		"pin: {type: integer, metadata: {secret: true}}":       true,
		"token_url: {type: string, metadata: {secret: false}}": false,
		"use_password: {type: boolean}":                        false,
		"token_lifetime: {type: integer}":                      false,
		"bypass: {type: string}":                               false,
		"tokenizer: {type: string}":                            false,
		"public_key: {type: string}":                           false,
	} {
		if got := formtest.Inputs(t, definition).Fields[0].HoldsSecret(); got != want {
			t.Errorf("%s: secret is %v", definition, got)
		}
	}
}

func TestSecretsAreMaskedSplitAndKept(t *testing.T) {
	f := formtest.Inputs(t, `
db_pwd: {type: string, default: hunter2}
logins: {type: list, entry_schema: Credential, default: [{user: me, token: hunter3}]}
site: {type: string, default: shop}`)
	values, err := f.Check(nil, form.Options{})
	if err != nil {
		t.Fatal(err)
	}
	public, secrets := f.Split(values)
	for _, shown := range []any{public, f.JSONSchema(), f.Summary(values)} {
		if text := formtest.JSON(t, shown); strings.Contains(text, "hunter") || !strings.Contains(text, "shop") {
			t.Errorf("a secret is shown, or all is hidden: %s", text)
		}
	}
	if !reflect.DeepEqual(form.Join(public, secrets), values) {
		t.Error("Join does not undo Split")
	}
	if !f.HoldsSecret([]string{"logins", "0", "token"}) || f.HoldsSecret([]string{"logins", "0", "user"}) {
		t.Error("only a credential's token is secret")
	}

	previous := formtest.Values(t, `{"db_pwd": "old", "logins": [{"user": "me", "token": "older"}]}`)
	got := accepted(t, f, `{"logins": [{"user": "you", "token": "********"}]}`, form.Options{Previous: previous})
	if !strings.Contains(got, `"db_pwd":"old"`) || !strings.Contains(got, `"token":"older"`) {
		t.Errorf("secrets are not kept: %s", got)
	}
	if refusals(t, f, `{"db_pwd": "********"}`, form.Options{})["db_pwd"] == "" {
		t.Error("the mask is taken for a password")
	}
}

const hinted = `
tosca_definitions_version: tosca_2_0
metadata:
  sections: {Size: How much you need, Access: ""}
  rules:
    - least <= most
    - {when: tier == gold, check: most >= 3, message: Gold needs three.}
  presets:
    small: {values: {least: 1, most: 2}, locked: [most]}
service_template:
  inputs:
    tls: {type: boolean, default: false, metadata: {section: Access}}
    domain: {type: string, metadata: {section: Access, when: tls}}
    issuer: {type: string, default: acme, metadata: {when: "domain and tier in [gold, silver]", advanced: true}}
    most: {type: integer, default: 5, metadata: {section: Size, order: 2}}
    least: {type: integer, default: 1, metadata: {section: Size, order: 1}}
    spare: {type: integer, default: 0, validation: {$less_than: [$value, {$get_input: most}]}}
    tier: {type: string, default: silver, metadata: {choices: [bronze, silver, gold]}}
  node_templates: {}
`

func layout(f *form.Form) string {
	var parts []string
	for _, section := range f.Sections {
		var names []string
		for _, field := range section.Fields {
			names = append(names, field.Name)
		}
		parts = append(parts, section.Title+": "+strings.Join(names, " "))
	}
	return strings.Join(parts, "; ")
}

func TestHints(t *testing.T) {
	f := formtest.New(t, hinted)
	if got, want := layout(f), ": spare tier; Size: least most; Access: tls domain; Advanced: issuer"; got != want {
		t.Errorf("layout %q, want %q", got, want)
	}
	if got, want := f.Field("issuer").When.Text, "Domain is set and Tier is gold or silver"; got != want {
		t.Errorf("condition %q, want %q", got, want)
	}
	for _, test := range []struct{ values, preset, field, want string }{
		{`{"tls": true}`, "", "domain", "Domain is required."},
		{`{"least": 6}`, "", "least", "Make sure that Least is at most Most."},
		{`{"tier": "gold", "most": 2}`, "", "most", "Gold needs three."},
		{`{"spare": 5}`, "", "spare", "Spare must be less than Most."},
		{`{"most": 3}`, "small", "most", "Most is set by “Small”, and cannot be changed."},
		{`{}`, "huge", "preset", `There is no preset "huge".`},
	} {
		got := refusals(t, f, test.values, form.Options{Preset: test.preset})
		if len(got) != 1 || got[test.field] != test.want {
			t.Errorf("%s: got %q, want %q", test.values, got, test.want)
		}
	}
	want := `{"domain":null,"issuer":"acme","least":1,"most":2,"spare":0,"tier":"silver","tls":false}`
	for _, values := range []string{`{"domain": "example.org", "issuer": "other"}`, want} {
		if got := accepted(t, f, values, form.Options{Preset: "small"}); got != want {
			t.Errorf("%s: got %s, want %s", values, got, want)
		}
	}
}

func TestBadHintsAreReported(t *testing.T) {
	for hints, want := range map[string]string{
		`{when: c}`:         `there is no field "c"`,
		`{when: "a >"}`:     "a value for a is missing",
		`{when: a == many}`: "must be a whole number",
		`{when: b}`:         "depends on b itself",
		`{control: file}`:   `cannot be shown as "file"`,
		`{choices: "[x]"}`:  `does not allow the choice "x"`,
	} {
		f := form.New(formtest.Template(t, formtest.Source("a: {type: integer}\nb: {type: integer, metadata: "+hints+"}")))
		if len(f.Warnings) != 1 || !strings.Contains(f.Warnings[0], want) || f.Field("b").When != nil {
			t.Errorf("%s: got %q, want %q", hints, f.Warnings, want)
		}
	}
}

func TestTabsOfTheIMDashboard(t *testing.T) {
	f := formtest.New(t, `
tosca_definitions_version: tosca_simple_yaml_1_0
metadata:
  tabs:
    Main:
      - mail: {enabled_by: certs, tag_type: email}
      - certs
      - key: {tag_type: password, pattern: "[a-z]+"}
    Workers: wn_.*
    GPUs: wn_gpu_.*
topology_template:
  inputs:
    certs: {type: boolean, default: false}
    key: {type: string, default: ""}
    mail: {type: string, default: ""}
    wn_gpu_num: {type: integer, default: 0}
    wn_num: {type: integer, default: 1}
    own_wn_num: {type: integer, default: 1}
`)
	if got, want := layout(f), "Main: mail certs key; Workers: wn_num; GPUs: wn_gpu_num; Advanced: own_wn_num"; got != want {
		t.Errorf("layout %q, want %q", got, want)
	}
	if mail := f.Field("mail"); mail.Control != form.Email || mail.When == nil || !f.Field("key").Secret {
		t.Error("the hints of a tab's entries are not followed")
	}
	if len(refusals(t, f, `{"key": "abc1"}`, form.Options{})) != 1 || len(refusals(t, f, `{"key": ""}`, form.Options{})) != 0 {
		t.Error("a tab's pattern must hold for the whole text, unless it is empty")
	}
}

func TestPresetsSurviveBeingWritten(t *testing.T) {
	presets := []*form.Preset{{Name: "eu", Label: "Europe", Values: map[string]any{"zone": "007"}, Locked: []string{"zone"}}}
	for dialect, topology := range map[tosca.Dialect]string{tosca.V13: "topology_template", tosca.V20: "service_template"} {
		hint, err := form.PresetsHint(presets, dialect)
		if err != nil {
			t.Fatal(err)
		}
		metadata, err := yaml.Marshal(map[string]any{"metadata": map[string]any{form.HintPresets: hint}})
		if err != nil {
			t.Fatal(err)
		}
		f := formtest.New(t, "tosca_definitions_version: "+dialect.String()+"\n"+string(metadata)+
			topology+": {inputs: {zone: {type: string}}, node_templates: {}}")
		if !reflect.DeepEqual(f.Presets, presets) {
			t.Errorf("%s: got %+v", dialect, f.Presets)
		}
	}
}

func TestTypesThatDoubleStaySmall(t *testing.T) {
	types := "data_types:\n  T60: {properties: {leaf: {type: string}}}\n"
	for i := range 60 {
		types += fmt.Sprintf("  T%d: {properties: {a: {type: T%d}, b: {type: T%[2]d}}}\n", i, i+1)
	}
	f := formtest.New(t, formtest.Source("tree: {type: T0}")+types)
	if n := len(f.Fill(form.Options{}).Params()); n > 100_000 {
		t.Errorf("the form has %d controls", n)
	}
	if n := len(formtest.JSON(t, f.JSONSchema())); n > 100_000 {
		t.Errorf("the schema has %d bytes", n)
	}
}

func TestTypeThatContainsItself(t *testing.T) {
	f := formtest.New(t, formtest.Source("tree: {type: Tree}")+`
data_types:
  Tree:
    properties:
      token: {type: string, required: false}
      next: {type: Tree, required: false}
      children: {type: list, entry_schema: Tree, required: false}
`)
	values := `{"tree":{"children":[{"next":{"token":"deep"}}]}}`
	if got := accepted(t, f, values, form.Options{}); got != values {
		t.Errorf("got %s", got)
	}
	if masked := formtest.JSON(t, f.Masked(formtest.Values(t, values))); strings.Contains(masked, "deep") {
		t.Errorf("not masked: %s", masked)
	}
	if _, err := json.Marshal(f.JSONSchema()); err != nil {
		t.Error(err)
	}
}

func TestWrittenSecrets(t *testing.T) {
	f := formtest.Inputs(t, `
password: {type: string, default: hunter2}
token: {type: string, default: ""}
secret: {type: string}
login: {type: tosca.datatypes.Credential, default: {user: me, token: hunter2}}
logins: {type: list, entry_schema: tosca.datatypes.Credential, default: []}
`)
	if got := f.WrittenSecrets(); !slices.Equal(got, []string{"password", "login"}) {
		t.Errorf("got %q", got)
	}
}

func TestAStoredChoiceKeepsItsLabel(t *testing.T) {
	f := formtest.Inputs(t, `disk: {type: integer, metadata: {choices: "{0: None, 1: One disk}"}}`)
	if got := f.Field("disk").Display(json.Number("1")); got != "One disk" {
		t.Errorf("got %q", got)
	}
}
