tosca_definitions_version: tosca_2_0

metadata:
  template_name: firewall-small
  template_version: 1.0.0
  display_name: Firewall on one server
  summary: Realises a firewall of up to 1,000 Mbit/s.
  category: Network
  icon: shield
  keywords: [firewall]
  order: 6
  building_block: true

description: |
  A packet filter on one small server. It is chosen for any firewall that has to
  keep up with no more than 1,000 Mbit/s.

imports:
  - profile: org.oasis-open.simple:2.0
  - types/firewall.yaml

node_types:
  starter.PacketFilter:
    derived_from: SoftwareComponent
    description: Software that lets packets pass or drops them.
    properties:
      rate_limit: {type: integer, description: In Mbit/s.}
    capabilities:
      inspection: starter.Inspection

service_template:
  substitution_mappings:
    node_type: starter.Firewall
    substitution_filter:
      $less_or_equal: [$get_property: [SELF, throughput], 1000]
    properties:
      throughput: throughput
    attributes:
      design: design
    capabilities:
      inspection: [filter, inspection]
    requirements:
      - network: [port, link]

  inputs:
    throughput: {type: integer, default: 1000}

  node_templates:
    server:
      type: Compute
      capabilities:
        host:
          properties: {num_cpus: 2, mem_size: 2 GB}

    port:
      type: Port
      requirements:
        - binding: server

    filter:
      type: starter.PacketFilter
      properties:
        rate_limit: {$get_input: throughput}
      requirements:
        - host: server

  outputs:
    design:
      type: string
      value: One server
