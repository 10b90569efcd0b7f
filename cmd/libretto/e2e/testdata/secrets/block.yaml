# Realises a safe, and does not know that what it is given is secret.
tosca_definitions_version: tosca_2_0
metadata: {building_block: true}
imports:
  - profile: org.oasis-open.simple:2.0
  - profile: test.safes
service_template:
  substitution_mappings:
    node_type: test.Safe
    properties: {content: text}
    attributes: {receipt: copy}
  inputs:
    text: {type: string}
  node_templates:
    machine: {type: Compute}
    shelf:
      type: WebApplication
      properties: {context_root: {$get_input: text}}
      requirements: [host: web]
    web:
      type: WebServer
      requirements: [host: machine]
  outputs:
    copy: {type: string, value: {$concat: ["kept: ", $get_input: text]}}
