tosca_definitions_version: tosca_2_0
capability_types:
  Seats:
    properties:
      seats: {type: integer}
node_types:
  Db:
    properties:
      version: {type: version}
      password: {type: string, required: false}
    capabilities:
      access: Seats
    requirements:
      - standby: {capability: Seats, node: Db, relationship: Uses, count_range: [0, 1]}
  App:
    properties:
      title: {type: string}
    requirements:
      - database: {capability: Seats, node: Db, relationship: Uses, count_range: [1, 1]}
relationship_types:
  Uses: {}
