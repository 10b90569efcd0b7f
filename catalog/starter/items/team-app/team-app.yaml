tosca_definitions_version: tosca_2_0

metadata:
  template_name: team-app
  template_version: 1.0.0
  display_name: Web application
  summary: An application that keeps its data in one of your team's shared databases.
  category: Applications
  icon: app-window
  keywords: [web, application, database, shared]
  order: 5

description: |
  A web application on a server of its own. It has no database of its own, and
  uses a shared one that is in its region, new enough, and has connections to spare.

  Where several would do, you can choose, or leave it to the one with the most
  room. Where there is none, one is ordered first.

  This item is an example of building on what exists. It makes its servers, and installs no software on them.

imports:
  - profile: org.oasis-open.simple:2.0
  - profile: libretto
  - types/database.yaml

node_types:
  starter.DatabaseApplication:
    derived_from: WebApplication
    description: A web application that needs a shared database.
    properties:
      database_port: {type: integer}
    requirements:
      - database:
          capability: starter.DatabaseAccess
          node: starter.SharedDatabase
          relationship: ConnectsTo
          count_range: [1, 1]

service_template:
  inputs:
    region:
      type: string
      default: Europe
      validation: {$valid_values: [$value, [Europe, America, Asia]]}
    oldest_version:
      type: version
      default: "15.0"
      description: The application works with this version and any later one.
      validation: {$valid_values: [$value, ["15.0", "16.0", "17.0"]]}
      metadata: {label: Oldest PostgreSQL version, choices: {"15.0": "15", "16.0": "16", "17.0": "17"}}
    connections:
      type: integer
      default: 20
      description: How many database connections to set aside for it.
      validation: {$and: [$greater_or_equal: [$value, 1], $less_or_equal: [$value, 100]]}

  node_templates:
    server:
      type: Compute
      capabilities:
        host:
          properties: {num_cpus: 2, mem_size: 4 GB}

    web_server:
      type: WebServer
      requirements:
        - host: server

    app:
      type: starter.DatabaseApplication
      properties:
        context_root: /
        database_port: {$get_property: [SELF, RELATIONSHIP, database, TARGET, port]}
      requirements:
        - host: web_server
        - database:
            node_filter:
              $and:
                - $equal: [$get_property: [SELF, TARGET, region], $get_input: region]
                - $greater_or_equal: [$get_property: [SELF, TARGET, version], $get_input: oldest_version]
            allocation:
              connections: {$get_input: connections}

  policies:
    - database_choice:
        type: libretto.Selection
        targets: [app]
        properties:
          requirement: database
          prefer:
            - by: least_allocated
          when_too_few: order
          item: shared-database
          item_inputs:
            region: {$get_input: region}

  outputs:
    address:
      value: {$get_attribute: [server, public_address]}
    database:
      value: {$get_property: [app, RELATIONSHIP, database, TARGET, name]}
