tosca_definitions_version: tosca_2_0

metadata:
  template_name: firewall-large
  template_version: 1.0.0
  display_name: Firewall cluster
  summary: Realises a firewall of more than 1,000 Mbit/s, up to 100,000.
  category: Network
  icon: shield
  keywords: [firewall, cluster]
  order: 7
  building_block: true

description: |
  Several appliances behind a load balancer: one for every 4,000 Mbit/s, and one
  to spare. It is chosen for any firewall above 1,000 Mbit/s, up to 100,000.

imports:
  - profile: org.oasis-open.simple:2.0
  - types/firewall.yaml

node_types:
  starter.FirewallAppliance:
    derived_from: Compute
    description: A server that does nothing but filter traffic.
    capabilities:
      inspection: starter.Inspection
    requirements:
      - network: {capability: Linkable, relationship: LinksTo, count_range: [1, 1]}

  starter.FirewallBalancer:
    derived_from: LoadBalancer
    description: Spreads traffic over firewall appliances.
    capabilities:
      inspection: starter.Inspection

service_template:
  substitution_mappings:
    node_type: starter.Firewall
    substitution_filter:
      $greater_than: [$get_property: [SELF, throughput], 1000]
    properties:
      throughput: throughput
    attributes:
      design: design
    capabilities:
      inspection: [balancer, inspection]
    requirements:
      - network: [appliance, network]

  inputs:
    throughput: {type: integer, default: 4000, validation: {$and: [$greater_than: [$value, 0], $less_or_equal: [$value, 100000]]}}

  node_templates:
    appliance:
      type: starter.FirewallAppliance
      count: &appliances {$sum: [$ceil: [$quotient: [$get_input: throughput, 4000]], 1]}
      capabilities:
        host:
          properties: {num_cpus: 8, mem_size: 16 GB}

    balancer:
      type: starter.FirewallBalancer
      requirements:
        - application: {node: appliance, capability: inspection, count: *appliances}

  outputs:
    design:
      type: string
      value: A cluster behind a load balancer
