# What a firewall is to those who need one. The VPN and each building block
# that realises it carry this same file.
tosca_definitions_version: tosca_2_0

imports:
  - profile: org.oasis-open.simple:2.0

capability_types:
  starter.Inspection:
    derived_from: Endpoint
    description: Traffic can be sent here to be filtered.

node_types:
  starter.Firewall:
    derived_from: Root
    description: Firewalling, with no word on how it is done.
    properties:
      throughput:
        type: integer
        description: The traffic that it must keep up with, in Mbit/s.
        validation: {$greater_than: [$value, 0]}
    attributes:
      design: {type: string, description: How it is built.}
    capabilities:
      inspection: starter.Inspection
    requirements:
      - network: {capability: Linkable, node: Network, relationship: LinksTo, count_range: [1, 1]}
