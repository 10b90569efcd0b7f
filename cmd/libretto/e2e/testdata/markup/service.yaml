# ^word is replaced by the word and markup, escaped for double quotes. A comment: ^comment
tosca_definitions_version: tosca_2_0
metadata:
  display_name: "^item"
  summary: "^summary"
  category: "^category"
  tag: "^tag"
  keywords: ["^keyword"]
  template_author: "^author"
  icon: icon.svg
  sections: {"^section": "^sectionhelp"}
  rules: [{check: size < 8, message: "^rule"}]
  presets:
    "^presetname": {label: "^preset", description: "^presethelp", values: {size: 4}}
description: "# ^heading\n\n^markdown\n\n<script evil>alert(1)</script>\n\n[a](javascript:alert(1)) [b](JaVa&#83;cript:alert(1)) <javascript:alert(1)>
  ![c](data:text/html,x) [d](https://example.invalid/ '^linktitle')\n\n```^language\n^code\n```"
imports:
  - profile: org.oasis-open.simple:2.0
  - profile: test.marked
node_types:
  "^type":
    derived_from: SoftwareComponent
    description: "^typehelp"
    properties:
      "^property": {type: string, description: "^propertyhelp", default: "^propertydefault"}
    attributes:
      "^attribute": {type: string, default: "^attributedefault"}
    capabilities:
      "^capability": Endpoint
    requirements:
      - "^requirement": {capability: Endpoint, relationship: ConnectsTo, count_range: [0, 2]}
service_template:
  inputs:
    size: {type: integer, default: 2, metadata: {label: "^label", help: "^help", section: "^section"}}
    text:
      type: string
      default: "^default"
      description: "^inputhelp <a href='javascript:alert(1)'>a</a> <a href='https://example.invalid/\" evil \"' evil>b</a>"
      metadata: {placeholder: "^placeholder"}
    notes: {type: string, default: "^line\n^line"}
    "^input": {type: string, default: "^choice", metadata: {control: radio, choices: {"^choice": "^choicelabel", other: Other}}}
    kind: {type: string, default: "^option", validation: {$valid_values: [$value, ["^option", other]]}}
    labels: {type: map, entry_schema: string, default: {"^key": "^entry"}}
    password: {type: string, required: false}
  node_templates:
    "^node":
      type: Compute
      description: "^nodehelp"
      capabilities: {host: {properties: {num_cpus: {$get_input: size}}}}
    app:
      type: "^type"
      properties: {"^property": {$get_input: text}}
      requirements:
        - host: "^node"
        - "^requirement": peer
        - dependency: {node: DBMS, optional: true, node_filter: {$equal: [$get_property: [SELF, TARGET, port], 1]}}
      interfaces:
        Standard:
          operations:
            create: {implementation: "^file.sh", inputs: {"^argument": "^argumentvalue"}}
      artifacts:
        "^artifact": {type: File, file: page.html}
    peer:
      type: "^type"
      properties: {"^property": "^value"}
      requirements: [host: "^node"]
    extra: {type: "^librarytype"}
  groups:
    "^group": {type: Root, members: [app]}
  policies:
    - "^policy": {type: Placement, targets: [app]}
  outputs:
    "^output": {description: "^outputhelp", value: {$get_input: text}}
    address: {value: "javascript:alert(1)"}
    link: {value: {$concat: ["https://example.invalid/", $get_input: text]}}
