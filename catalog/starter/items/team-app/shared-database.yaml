tosca_definitions_version: tosca_2_0

metadata:
  template_name: shared-database
  template_version: 1.0.0
  display_name: Shared database
  summary: A PostgreSQL server with room for several of your team's applications.
  category: Data
  icon: database
  keywords: [postgresql, sql, database, shared]
  order: 4

description: |
  One PostgreSQL server that applications share. Each application that you order
  takes some of its connections, until none are left.

  It cannot be removed while an application uses it.

  This item is an example of something to build on. It makes its servers, and installs no software on them.

imports:
  - profile: org.oasis-open.simple:2.0
  - types/database.yaml

service_template:
  inputs:
    region:
      type: string
      default: Europe
      description: Only applications in the same region can use it.
      validation: {$valid_values: [$value, [Europe, America, Asia]]}
    version:
      type: version
      default: "17.0"
      validation: {$valid_values: [$value, ["15.0", "16.0", "17.0"]]}
      metadata: {label: PostgreSQL version, choices: {"15.0": "15", "16.0": "16", "17.0": "17"}}
    connections:
      type: integer
      default: 100
      description: How many connections its applications may have in all.
      validation: {$and: [$greater_or_equal: [$value, 10], $less_or_equal: [$value, 1000]]}
    disk_size:
      type: scalar-unit.size
      default: 50 GB
      validation: {$and: [$greater_or_equal: [$value, 10 GB], $less_or_equal: [$value, 2 TB]]}

  node_templates:
    server:
      type: Compute
      capabilities:
        host:
          properties:
            num_cpus: 4
            mem_size: 8 GB
            disk_size: {$get_input: disk_size}

    database:
      type: starter.SharedDatabase
      properties:
        name: {$concat: ["PostgreSQL in ", $get_input: region]}
        version: {$get_input: version}
        region: {$get_input: region}
        port: 5432
      capabilities:
        access:
          properties:
            connections: {$get_input: connections}
            port: 5432
      requirements:
        - host: server

  outputs:
    address:
      value: {$get_attribute: [server, private_address]}
    port:
      value: {$get_property: [database, port]}
