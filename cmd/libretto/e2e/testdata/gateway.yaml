tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
description: A gateway that sends requests on to groups of servers.
metadata:
  display_name: Gateway
  sections:
    Size: What the gateway runs on.
    Routing: Where requests go.
  rules:
    - least <= most
  presets:
    small: {values: {memory: 2 GB, least: 1, most: 2}}
    large: {description: For busy sites, values: {memory: 32 GB, least: 4, most: 16}, locked: [memory]}

data_types:
  Server:
    properties:
      address: {type: string, description: A name or an IP address.}
      port: {type: integer, default: 80, validation: {$greater_than: [$value, 0]}}
  Route:
    properties:
      path: {type: string, validation: {$matches: [$value, "^/"]}}
      sticky: {type: boolean, default: false}
      servers: {type: list, entry_schema: Server}
      login: {type: Credential, required: false}

service_template:
  inputs:
    memory:
      type: scalar-unit.size
      default: 4 GB
      description: More memory lets the gateway hold more connections.
      validation: {$and: [{$greater_or_equal: [$value, 2 GB]}, {$less_or_equal: [$value, 64 GB]}]}
      metadata: {section: Size}
    least: {type: integer, default: 1, metadata: {section: Size, label: Fewest workers}}
    most: {type: integer, default: 4, metadata: {section: Size, label: Most workers}}
    region:
      type: string
      default: eu
      metadata: {section: Size, control: radio, choices: {eu: Europe, us: North America}}
    routes: {type: list, entry_schema: Route, default: [], metadata: {section: Routing}}
    headers:
      type: map
      entry_schema: string
      default: {X-Frame-Options: deny}
      metadata: {section: Routing}
    tls: {type: boolean, default: false, metadata: {section: Access}}
    domain: {type: string, metadata: {section: Access, when: tls}}
    admin_password:
      type: string
      validation: {$greater_or_equal: [{$length: [$value]}, 8]}
      metadata: {section: Access}
    release: {type: version, default: "1.10", metadata: {advanced: true}}
    ports: {type: range, default: [8000, 8010], metadata: {advanced: true}}
    expires: {type: timestamp, required: false, metadata: {advanced: true}}
    error_page: {type: string, required: false, metadata: {advanced: true, control: file}}
  node_templates:
    server:
      type: Compute
      capabilities:
        host:
          properties:
            mem_size: {$get_input: memory}
