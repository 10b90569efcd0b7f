tosca_definitions_version: tosca_simple_yaml_1_0
imports:
  - types/app.yaml # ERROR "the imported file "types/app.yaml" is missing"
node_types:
  Mine:
    derived_from: Imported
    properties:
      size: {default: 1}
topology_template:
  node_templates:
    app:
      type: Mine
      properties: {inherited: 1}
      requirements: [database: Unknown, host: other]
    other:
      type: AlsoImported
      capabilities: {endpoint: {properties: {port: {get_input: port}}}} # ERROR "no input "port""
  outputs:
    url: {value: {get_attribute: [other, url]}}
