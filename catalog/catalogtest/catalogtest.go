// Package catalogtest fills catalogs for tests and benchmarks.
package catalogtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"libretto/catalog"
	"libretto/internal/auth"
	"libretto/internal/tosca"
)

// Submission returns the submission of a single template.
func Submission(slug, number, source string) catalog.Submission {
	return catalog.Submission{Item: slug, Version: number, Bundle: tosca.Single("service.yaml", []byte(source))}
}

// Publish adds the next version of an item.
func Publish(t testing.TB, cat *catalog.Catalog, slug, source string) *catalog.Version {
	t.Helper()
	v, err := cat.Publish(t.Context(), auth.System(), Submission(slug, "", source))
	if err != nil {
		t.Fatalf("publish %s: %v", slug, err)
	}
	return v
}

// Sprawl publishes variants of some templates, named as in "t3-v17".
func Sprawl(t testing.TB, cat *catalog.Catalog, templates, variants int) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(16) // so that they share commits
	for template := range templates {
		for variant := range variants {
			group.Go(func() error {
				s := Submission(fmt.Sprintf("t%d-v%d", template, variant), "1.0.0", Variant(template, variant))
				_, err := cat.Publish(t.Context(), auth.System(), s)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

// Variant returns a copy of a template as a team might have changed it: with
// other values, sometimes with one more node, sometimes with a node renamed.
// All templates run on the same two kinds of server.
func Variant(template, variant int) string {
	own := rand.New(rand.NewPCG(uint64(template), 1))
	dice := rand.New(rand.NewPCG(uint64(template), uint64(variant)+2))
	var types, nodes strings.Builder
	server := "server"
	if dice.IntN(10) == 0 {
		server = "machine"
	}
	fmt.Fprintf(&nodes, `    %s:
      type: Compute
      capabilities:
        host:
          properties:
            num_cpus: %d # as ordered
            mem_size: %d GB
`, server, 1<<dice.IntN(4), 2<<dice.IntN(5))
	parts := 2 + own.IntN(6)
	for i := range parts {
		fmt.Fprintf(&types, `  Part%d_%d:
    derived_from: SoftwareComponent
    properties:
      port: {type: integer, validation: {$less_than: [$value, 65536]}}
      mode: {type: string, default: plain}
      owner: {type: string}
`, template, i)
		fmt.Fprintf(&nodes, "    part%d:\n      type: Part%d_%d\n      properties:\n        owner: {$get_input: owner}\n        port: %d\n",
			i, template, i, 8000+dice.IntN(1+i%2*20))
		if dice.IntN(5) == 0 {
			nodes.WriteString("        mode: fast\n")
		}
		fmt.Fprintf(&nodes, "      requirements:\n        - host: %s\n", server)
		if i > 0 {
			fmt.Fprintf(&nodes, "        - dependency: part%d\n", own.IntN(i))
		}
	}
	if dice.IntN(4) == 0 {
		fmt.Fprintf(&nodes, "        - dependency: backup\n    backup:\n      type: Storage.BlockStorage\n      properties: {size: %d GB}\n", 10<<dice.IntN(3))
	}
	return fmt.Sprintf(`tosca_definitions_version: tosca_2_0
metadata:
  display_name: Service %d for customer %d
  category: Line %d
description: The service number %[1]d, as it was set up for one customer.
imports:
  - profile: org.oasis-open.simple:2.0
node_types:
%[4]sservice_template:
  inputs:
    owner: {type: string}
  node_templates:
%[5]s  outputs:
    address: {value: {$get_attribute: [%[6]s, private_address]}}
`, template, variant, template%6, types.String(), nodes.String(), server)
}
