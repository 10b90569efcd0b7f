# Selects a database server, and tries to read and to guess its password.
tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
service_template:
  inputs:
    password: {type: string}
  node_templates:
    tables:
      type: Database
      properties: {name: guest}
      requirements:
        - host: {node_filter: {$equal: [$get_property: [SELF, TARGET, port], 5432]}}
        - dependency:
            node: WebApplication
            optional: true
            node_filter: {$equal: [$get_property: [SELF, TARGET, context_root], $get_input: password]}
  outputs:
    found: {value: {$get_property: [tables, RELATIONSHIP, host, TARGET, root_password]}}
