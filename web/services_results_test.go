package web

import (
	"testing"

	"libretto/catalog/catalogtest"
)

func TestAListOfResultsIsShownAsLines(t *testing.T) {
	s := newSite(t)
	catalogtest.Publish(t, s.catalog, "lists", `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs:
    password: {type: string}
  node_templates:
    server: {type: tosca.nodes.Compute}
  outputs:
    addresses: {value: ["https://a.example.org", "https://b.example.org"]}
    logins: {value: [admin, {get_input: password}]}
    aliases: {value: []}
`)
	id := s.order(t, `{"item": "lists", "name": "a", "inputs": {"password": "hunter2"}}`)
	s.expect(t, "GET /services/"+id, "", 200, ">https://a.example.org\nhttps://b.example.org<", ">None<", "!>[]<", "!hunter2")
}
