package trial

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"libretto/catalog/form"
	"libretto/internal/plan"
	"libretto/internal/tosca"
)

const source = `tosca_definitions_version: tosca_2_0
metadata:
  presets:
    huge: {values: {workers: 64}}
    fine: {values: {workers: 4}}
data_types:
  Tuning: {properties: {level: {type: integer, validation: {$valid_values: [$value, [1, 9]]}}}}
node_types:
  App:
    properties:
      name: {type: string, validation: {$matches: [$value, "^x"]}}
      workers: {type: integer, validation: {$less_or_equal: [$value, 32]}}
      tier: {type: string, validation: {$valid_values: [$value, [gold, silver]]}}
      port: {type: integer, validation: {$greater_than: [$value, 0]}}
      level: {type: integer, validation: {$less_than: [$value, 5]}}
service_template:
  inputs:
    name: {type: string}
    workers:
      type: integer
      default: 2
      validation: {$and: [{$greater_than: [$value, 0]}, {$less_than: [$value, 65]}]}
    tier: {type: string, default: gold, validation: {$valid_values: [$value, [gold, silver, tin]]}}
    open: {type: boolean, default: false}
    port: {type: integer, default: 80, validation: {$greater_or_equal: [$value, 0]}, metadata: {when: open}}
    tuning: {type: Tuning, default: {level: 1}}
  node_templates:
    app:
      type: App
      properties:
        name: {$get_input: name}
        workers: {$get_input: workers}
        tier: {$get_input: tier}
        port: {$get_input: port}
        level: {$get_input: [tuning, level]}
`

func TestRun(t *testing.T) {
	template := tosca.Check(tosca.Single("t.yaml", []byte(source)), tosca.Options{})
	if err := template.Err(); err != nil {
		t.Fatal(err)
	}
	report, err := Run(t.Context(), plan.Request{Template: template, Trial: true}, form.New(template))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range report.Failures {
		got = append(got, f.Preset+f.Input+"="+f.Value)
	}
	if want := []string{"huge=", "workers=64", "tier=tin", "port=0", "tuning.level=9"}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want failures for %v", report, want)
	}
}

// BenchmarkManyInputs builds and tries a form in which each input's condition reads the one before it.
func BenchmarkManyInputs(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		var text strings.Builder
		text.WriteString("tosca_definitions_version: tosca_2_0\nservice_template:\n  node_templates: {}\n  inputs:\n    i0: {type: integer, default: 1}\n")
		for i := range n {
			fmt.Fprintf(&text, "    i%d: {type: integer, default: 1, metadata: {when: i%d == 1}}\n", i+1, i)
		}
		template := tosca.Check(tosca.Single("main.yaml", []byte(text.String())), tosca.Options{})
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := Run(b.Context(), plan.Request{Template: template, Trial: true}, form.New(template)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
