tosca_definitions_version: tosca_2_0
imports: [types.yaml]
service_template:
  inputs:
    version: {type: version, default: "15.0"}
    seats: {type: integer, default: 3, validation: {$greater_than: [$value, 0]}}
    copies: {type: integer, default: 1}
    backed_up: {type: boolean, default: true}
    note: {type: string, default: usual, required: false}
    password: {type: string, required: false}
    # more inputs
  node_templates:
    db:
      type: Db
      count: {$get_input: copies}
      properties:
        version: {$get_input: version}
        password: {$get_input: password}
      capabilities:
        access: {properties: {seats: {$get_input: seats}}}
      # more of db
  outputs:
    seats: {value: {$get_input: seats}}
    # more outputs
