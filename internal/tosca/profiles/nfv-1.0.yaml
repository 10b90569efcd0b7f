# What the TOSCA Simple Profile for NFV 1.0 adds to the Simple Profile 1.0.
tosca_definitions_version: tosca_simple_yaml_1_0

node_types:
  tosca.nodes.nfv.VNF:
    derived_from: tosca.nodes.Root
    description: A virtual network function.
    properties:
      id: {type: string, description: What identifies the function.}
      vendor: {type: string, description: Who makes it.}
      version: {type: version, description: The version of its software.}
    requirements:
      - virtualLink: {capability: tosca.capabilities.nfv.VirtualLinkable, relationship: tosca.relationships.nfv.VirtualLinksTo, node: tosca.nodes.nfv.VL, occurrences: [0, UNBOUNDED]}

  tosca.nodes.nfv.VDU:
    derived_from: tosca.nodes.Compute
    description: A machine on which a part of a network function runs.
    capabilities:
      high_availability: {type: tosca.capabilities.nfv.HA}
      virtualbinding: {type: tosca.capabilities.nfv.VirtualBindable}
      monitoring_parameter: {type: tosca.capabilities.nfv.Metric}
    requirements:
      - high_availability: {capability: tosca.capabilities.nfv.HA, relationship: tosca.relationships.nfv.HA, node: tosca.nodes.nfv.VDU, occurrences: [0, 1]}

  tosca.nodes.nfv.CP:
    derived_from: tosca.nodes.network.Port
    description: The point at which a machine joins a virtual link.
    properties:
      type: {type: string, required: false, description: "The kind of port, such as a virtual or a physical one."}
    attributes:
      address: {type: string, description: The address that the point was given.}
    requirements:
      - link: {occurrences: [0, 1]}
      - binding: {occurrences: [0, 1]}
      - virtualLink: {capability: tosca.capabilities.nfv.VirtualLinkable, relationship: tosca.relationships.nfv.VirtualLinksTo, node: tosca.nodes.nfv.VL}
      - virtualBinding: {capability: tosca.capabilities.nfv.VirtualBindable, relationship: tosca.relationships.nfv.VirtualBindsTo, node: tosca.nodes.nfv.VDU}

  tosca.nodes.nfv.VL:
    derived_from: tosca.nodes.network.Network
    description: A virtual link between connection points.
    properties:
      vendor: {type: string, description: Who provides the link.}
    capabilities:
      virtual_linkable: {type: tosca.capabilities.nfv.VirtualLinkable}

  tosca.nodes.nfv.VL.ELine:
    derived_from: tosca.nodes.nfv.VL
    description: A link between two points.

  tosca.nodes.nfv.VL.ELAN:
    derived_from: tosca.nodes.nfv.VL
    description: A link on which every point reaches every other.

  tosca.nodes.nfv.VL.ETree:
    derived_from: tosca.nodes.nfv.VL
    description: A link from one root to many leaves.

  tosca.nodes.nfv.FP:
    derived_from: tosca.nodes.Root
    description: The path that traffic takes through connection points.
    properties:
      policy: {type: string, required: false, description: Which traffic takes the path.}
    requirements:
      - forwarder: {capability: tosca.capabilities.nfv.Forwarder, relationship: tosca.relationships.nfv.ForwardsTo, occurrences: [0, UNBOUNDED]}

relationship_types:
  tosca.relationships.nfv.VirtualLinksTo:
    derived_from: tosca.relationships.network.LinksTo
    description: Joins a connection point to a virtual link.
    valid_target_types: [tosca.capabilities.nfv.VirtualLinkable]

  tosca.relationships.nfv.VirtualBindsTo:
    derived_from: tosca.relationships.network.BindsTo
    description: Puts a connection point on a machine.
    valid_target_types: [tosca.capabilities.nfv.VirtualBindable]

  tosca.relationships.nfv.HA:
    derived_from: tosca.relationships.Root
    description: Pairs a machine with its standby.
    valid_target_types: [tosca.capabilities.nfv.HA]

  tosca.relationships.nfv.Monitor:
    derived_from: tosca.relationships.ConnectsTo
    description: Watches a measurement.
    valid_target_types: [tosca.capabilities.nfv.Metric]

  tosca.relationships.nfv.ForwardsTo:
    derived_from: tosca.relationships.Root
    description: Passes traffic on to a connection point.
    valid_target_types: [tosca.capabilities.nfv.Forwarder]

capability_types:
  tosca.capabilities.nfv.VirtualLinkable:
    derived_from: tosca.capabilities.network.Linkable
    description: Connection points can join the node.

  tosca.capabilities.nfv.VirtualBindable:
    derived_from: tosca.capabilities.network.Bindable
    description: The node can have connection points.

  tosca.capabilities.nfv.HA:
    derived_from: tosca.capabilities.Root
    description: The node can stand by for another.
    valid_source_types: [tosca.nodes.nfv.VDU]

  tosca.capabilities.nfv.HA.ActiveActive:
    derived_from: tosca.capabilities.nfv.HA
    description: Both of a pair take traffic.

  tosca.capabilities.nfv.HA.ActivePassive:
    derived_from: tosca.capabilities.nfv.HA
    description: One of a pair waits until the other fails.

  tosca.capabilities.nfv.Metric:
    derived_from: tosca.capabilities.Root
    description: The node can be measured.

  tosca.capabilities.nfv.Forwarder:
    derived_from: tosca.capabilities.Root
    description: The node can be a stop on a forwarding path.

group_types:
  tosca.groups.nfv.VNFFG:
    derived_from: tosca.groups.Root
    description: The forwarding paths that make up one graph of traffic.
    properties:
      vendor: {type: string, description: Who made the graph.}
      version: {type: string, description: The version of the graph.}
      number_of_endpoints: {type: integer, description: How many points traffic enters or leaves by.}
      dependent_virtual_link: {type: list, entry_schema: {type: string}, description: The links that the graph uses.}
      connection_point: {type: list, entry_schema: {type: string}, description: The points that the graph passes.}
      constituent_vnfs: {type: list, entry_schema: {type: string}, description: The functions that the graph passes.}
