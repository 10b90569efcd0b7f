tosca_definitions_version: tosca_2_0

metadata:
  template_name: vpn
  template_version: 1.0.0
  display_name: Site-to-site VPN
  summary: Join any number of offices in one private network, with a firewall if you want one.
  category: Network
  icon: network
  keywords: [vpn, sites, offices, firewall, wan]
  order: 3

description: |
  Each of your sites gets an encrypted tunnel to a central gateway, and can reach
  all the others through it. Add or remove sites at any time.

  Turn on the firewall to have all traffic between sites filtered. Say how much
  traffic to expect, and a firewall of the right size is chosen for you.

  This item is an example of parts that are chosen to fit. It describes a VPN, and installs no software.

imports:
  - profile: org.oasis-open.simple:2.0
  - types/firewall.yaml

data_types:
  starter.Site:
    properties:
      name:
        type: string
        validation: {$greater_or_equal: [$length: [$value], 1]}
        metadata: {placeholder: Lisbon}
      address_range:
        type: string
        description: The addresses in use at the site, such as 10.1.0.0/24.
        validation: {$matches: [$value, '^([0-9]{1,3}\.){3}[0-9]{1,3}/[0-9]{1,2}$']}
        metadata: {placeholder: 10.1.0.0/24}

capability_types:
  starter.Tunnels:
    derived_from: Endpoint
    description: Sites can open tunnels to the node.

node_types:
  starter.VpnHub:
    derived_from: SoftwareComponent
    description: The software at which all tunnels end.
    properties:
      shared_secret: {type: string}
    capabilities:
      tunnels: starter.Tunnels
    requirements:
      - firewall: {capability: starter.Inspection, relationship: RoutesTo, count_range: [0, 1]}

  starter.VpnSite:
    derived_from: Root
    description: One location of a VPN.
    properties:
      name: {type: string}
      address_range: {type: string}
      tunnel_number: {type: integer}
    requirements:
      - hub: {capability: starter.Tunnels, relationship: ConnectsTo, count_range: [1, 1]}

service_template:
  inputs:
    sites:
      type: list
      entry_schema: starter.Site
      description: The places to connect.
      validation: {$greater_or_equal: [$length: [$value], 1]}
      default:
        - {name: Head office, address_range: 10.1.0.0/24}
        - {name: Branch, address_range: 10.2.0.0/24}
    shared_secret:
      type: string
      description: The sites' routers sign in with this.
      validation: {$greater_or_equal: [$length: [$value], 12]}
    firewall:
      type: boolean
      default: false
      description: Filter all traffic between the sites.
    throughput:
      type: integer
      default: 500
      description: The most traffic that the firewall has to keep up with.
      validation: {$and: [$greater_or_equal: [$value, 10], $less_or_equal: [$value, 20000]]}
      metadata: {label: Throughput in Mbit/s, when: firewall}

  node_templates:
    transit:
      type: Network
      properties:
        cidr: 172.31.0.0/24

    gateway:
      type: Compute
      capabilities:
        host:
          properties: {num_cpus: 2, mem_size: 2 GB}

    gateway_port:
      type: Port
      requirements:
        - binding: gateway
        - link: transit

    hub:
      type: starter.VpnHub
      properties:
        shared_secret: {$get_input: shared_secret}
      requirements:
        - host: gateway
        - firewall: {node: firewall, optional: true}

    firewall:
      type: starter.Firewall
      directives: [substitute]
      # One if the input is true and none if not: TOSCA has no "if".
      count: {$length: [$intersection: [[$get_input: firewall], [true]]]}
      properties:
        throughput: {$get_input: throughput}
      requirements:
        - network: transit

    site:
      type: starter.VpnSite
      count: {$length: [$get_input: sites]}
      properties:
        name: {$get_input: [sites, $node_index, name]}
        address_range: {$get_input: [sites, $node_index, address_range]}
        tunnel_number: {$sum: [$node_index, 1]}
      requirements:
        - hub: hub

  outputs:
    gateway_address:
      description: Point each site's router here.
      value: {$get_attribute: [gateway, public_address]}
    connected_sites:
      value: {$join: [$get_property: [site, ALL, name], ", "]}
    firewall_design:
      value: {$get_attribute: [firewall, design]}
