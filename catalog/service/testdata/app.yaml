tosca_definitions_version: tosca_2_0
imports: [types.yaml, profile: libretto]
service_template:
  inputs:
    oldest: {type: version, default: "15.0"}
    seats: {type: integer, default: 1}
    title: {type: string, default: Shop}
  node_templates:
    app:
      type: App
      properties: {title: {$get_input: title}}
      requirements:
        - database:
            node_filter: {$greater_or_equal: [$get_property: [SELF, TARGET, version], $get_input: oldest]}
            allocation: {seats: {$get_input: seats}}
  policies:
    - choice:
        type: libretto.Selection
        targets: [app]
        properties: {when_too_few: fail}
