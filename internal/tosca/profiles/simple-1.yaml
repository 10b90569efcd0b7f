# The normative types of TOSCA Simple Profile in YAML 1.3. The files
# simple-1.2.yaml, simple-1.1.yaml and simple-1.0.yaml hold what differs in the
# earlier versions.
tosca_definitions_version: tosca_simple_yaml_1_3

node_types:
  tosca.nodes.Root:
    description: The base of every node type. It has a lifecycle and can depend on any other node.
    attributes:
      state: {type: string, default: initial, description: Where the node is in its lifecycle.}
      tosca_id: {type: string, description: Identifies this one instance.}
      tosca_name: {type: string, description: The name of the template that the instance came from.}
    capabilities:
      feature: {type: tosca.capabilities.Node}
    requirements:
      - dependency:
          capability: tosca.capabilities.Node
          node: tosca.nodes.Root
          relationship: tosca.relationships.DependsOn
          occurrences: [0, UNBOUNDED]
    interfaces:
      Standard: {type: tosca.interfaces.node.lifecycle.Standard}

  # Machines

  tosca.nodes.Abstract.Compute:
    derived_from: tosca.nodes.Root
    description: Processing power of any kind, with no word on its storage or network.
    capabilities:
      host: {type: tosca.capabilities.Compute}

  tosca.nodes.Compute:
    derived_from: tosca.nodes.Abstract.Compute
    description: A server, virtual or physical, to install software on.
    attributes:
      private_address: {type: string, description: Its main address inside the provider's network.}
      public_address: {type: string, description: Its main address as seen from the internet.}
      networks: {type: map, entry_schema: tosca.datatypes.network.NetworkInfo, description: "The networks that it joined, by name."}
      ports: {type: map, entry_schema: tosca.datatypes.network.PortInfo, description: "Its network ports, by name."}
    capabilities:
      host: {type: tosca.capabilities.Compute, valid_source_types: [tosca.nodes.SoftwareComponent]}
      os: {type: tosca.capabilities.OperatingSystem}
      scalable: {type: tosca.capabilities.Scalable}
      endpoint: {type: tosca.capabilities.Endpoint.Admin}
      binding: {type: tosca.capabilities.network.Bindable}
    requirements:
      - local_storage:
          capability: tosca.capabilities.Attachment
          node: tosca.nodes.Storage.BlockStorage
          relationship: tosca.relationships.AttachesTo
          occurrences: [0, UNBOUNDED]

  # Software

  tosca.nodes.SoftwareComponent:
    derived_from: tosca.nodes.Root
    description: Any piece of software that is installed on a server.
    properties:
      component_version: {type: version, required: false, description: The release to install.}
      admin_credential: {type: tosca.datatypes.Credential, required: false, description: How its administrator signs in.}
    requirements:
      - host: {capability: tosca.capabilities.Compute, node: tosca.nodes.Compute, relationship: tosca.relationships.HostedOn}

  tosca.nodes.WebServer:
    derived_from: tosca.nodes.SoftwareComponent
    description: Software that serves web applications, such as nginx or Tomcat.
    capabilities:
      host: {type: tosca.capabilities.Compute, valid_source_types: [tosca.nodes.WebApplication]}
      data_endpoint: {type: tosca.capabilities.Endpoint}
      admin_endpoint: {type: tosca.capabilities.Endpoint.Admin}

  tosca.nodes.WebApplication:
    derived_from: tosca.nodes.Root
    description: An application that runs in a web server.
    properties:
      context_root: {type: string, required: false, description: "The URL path that it is served under, such as /shop."}
    capabilities:
      app_endpoint: {type: tosca.capabilities.Endpoint}
    requirements:
      - host: {capability: tosca.capabilities.Compute, node: tosca.nodes.WebServer, relationship: tosca.relationships.HostedOn}

  tosca.nodes.Container.Runtime:
    derived_from: tosca.nodes.SoftwareComponent
    description: An engine that runs containers on a server.
    capabilities:
      host: {type: tosca.capabilities.Compute, valid_source_types: [tosca.nodes.Container.Application]}
      scalable: {type: tosca.capabilities.Scalable}

  tosca.nodes.Container.Application:
    derived_from: tosca.nodes.Root
    description: An application that is packaged as a container.
    requirements:
      - host: {capability: tosca.capabilities.Compute, node: tosca.nodes.Container.Runtime, relationship: tosca.relationships.HostedOn}
      - storage: {capability: tosca.capabilities.Storage}
      - network: {capability: tosca.capabilities.Endpoint}

  # Data

  tosca.nodes.DBMS:
    derived_from: tosca.nodes.SoftwareComponent
    description: A database server, such as PostgreSQL or MySQL, that holds databases.
    properties:
      port: {type: integer, required: false, description: The port that it listens on.}
      root_password: {type: string, required: false, description: The password of its superuser.}
    capabilities:
      host: {type: tosca.capabilities.Compute, valid_source_types: [tosca.nodes.Database]}

  tosca.nodes.Database:
    derived_from: tosca.nodes.Root
    description: One database inside a database server.
    properties:
      name: {type: string, description: What the database is called on its server.}
      port: {type: integer, required: false, description: The port that clients connect to.}
      user: {type: string, required: false, description: The account that owns it.}
      password: {type: string, required: false, description: The password of that account.}
    capabilities:
      database_endpoint: {type: tosca.capabilities.Endpoint.Database}
    requirements:
      - host: {capability: tosca.capabilities.Compute, node: tosca.nodes.DBMS, relationship: tosca.relationships.HostedOn}

  tosca.nodes.Abstract.Storage:
    derived_from: tosca.nodes.Root
    description: Room for data, of any kind.
    properties:
      name: {type: string, description: What the storage is called.}
      size: {type: scalar-unit.size, default: 0 MB, constraints: [greater_or_equal: 0 MB], description: How much room it starts with.}

  tosca.nodes.Storage.BlockStorage:
    derived_from: tosca.nodes.Abstract.Storage
    description: A disk volume that a server attaches.
    properties:
      size: {type: scalar-unit.size, default: 1 MB, constraints: [greater_or_equal: 1 MB], description: The size of a new volume.}
      volume_id: {type: string, required: false, description: Use this existing volume and make no new one.}
      snapshot_id: {type: string, required: false, description: Fill the new volume from this snapshot.}
    attributes:
      volume_id: {type: string, description: The id of the volume that it is.}
    capabilities:
      attachment: {type: tosca.capabilities.Attachment}

  tosca.nodes.Storage.ObjectStorage:
    derived_from: tosca.nodes.Abstract.Storage
    description: A bucket of objects that is reached over the network.
    properties:
      maxsize: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 GB], description: How large it may grow.}
    capabilities:
      storage_endpoint: {type: tosca.capabilities.Endpoint}

  # Network

  tosca.nodes.network.Network:
    derived_from: tosca.nodes.Root
    description: A network, new or existing, that ports link to.
    properties:
      network_name: {type: string, required: false, description: Its name. With no address range this means an existing network.}
      network_id: {type: string, required: false, description: The provider's id of an existing network to use.}
      ip_version: {type: integer, required: false, default: 4, constraints: [valid_values: [4, 6]], description: IPv4 or IPv6.}
      cidr: {type: string, required: false, description: "Its address range, such as 10.0.0.0/24."}
      start_ip: {type: string, required: false, description: The first address to hand out.}
      end_ip: {type: string, required: false, description: The last address to hand out.}
      gateway_ip: {type: string, required: false, description: The address of its router.}
      dhcp_enabled: {type: boolean, required: false, default: true, description: Whether addresses are handed out by DHCP.}
      network_type: {type: string, required: false, description: "How it is carried, such as flat, vlan or vxlan."}
      physical_network: {type: string, required: false, description: The physical network that carries it.}
      segmentation_id: {type: string, required: false, description: Its VLAN tag or tunnel id.}
    attributes:
      segmentation_id: {type: string, description: The VLAN tag or tunnel id in use.}
    capabilities:
      link: {type: tosca.capabilities.network.Linkable}

  tosca.nodes.network.Port:
    derived_from: tosca.nodes.Root
    description: A network card that joins one server to one network.
    properties:
      order: {type: integer, default: 0, constraints: [greater_or_equal: 0], description: "Its place among the server's cards, from 0."}
      is_default: {type: boolean, required: false, default: false, description: Whether the server's default route uses it.}
      ip_address: {type: string, required: false, description: A fixed address to ask for.}
      ip_range_start: {type: string, required: false, description: The lowest address that it may get.}
      ip_range_end: {type: string, required: false, description: The highest address that it may get.}
    attributes:
      ip_address: {type: string, description: The address that it got.}
    requirements:
      - link: {capability: tosca.capabilities.network.Linkable, relationship: tosca.relationships.network.LinksTo}
      - binding: {capability: tosca.capabilities.network.Bindable, relationship: tosca.relationships.network.BindsTo}

  tosca.nodes.LoadBalancer:
    derived_from: tosca.nodes.Root
    description: One public address that spreads traffic over several applications.
    properties:
      algorithm: {type: string, required: false, status: experimental, description: "How traffic is spread, such as round robin."}
    capabilities:
      client: {type: tosca.capabilities.Endpoint.Public, occurrences: [0, UNBOUNDED]}
    requirements:
      - application: {capability: tosca.capabilities.Endpoint, relationship: tosca.relationships.RoutesTo, occurrences: [0, UNBOUNDED]}

relationship_types:
  tosca.relationships.Root:
    description: The base of every relationship type.
    attributes:
      state: {type: string, default: initial, description: Where the relationship is in its lifecycle.}
      tosca_id: {type: string, description: Identifies this one instance.}
      tosca_name: {type: string, description: The name of the template that the instance came from.}
    interfaces:
      Configure: {type: tosca.interfaces.relationship.Configure}

  tosca.relationships.HostedOn:
    derived_from: tosca.relationships.Root
    description: The source runs on or inside the target.
    valid_target_types: [tosca.capabilities.Container]

  tosca.relationships.DependsOn:
    derived_from: tosca.relationships.Root
    description: The target has to be ready before the source.
    valid_target_types: [tosca.capabilities.Node]

  tosca.relationships.ConnectsTo:
    derived_from: tosca.relationships.Root
    description: The source talks to an endpoint of the target.
    valid_target_types: [tosca.capabilities.Endpoint]
    properties:
      credential: {type: tosca.datatypes.Credential, required: false, description: How the source signs in.}

  tosca.relationships.RoutesTo:
    derived_from: tosca.relationships.ConnectsTo
    description: The source passes traffic on to the target.
    valid_target_types: [tosca.capabilities.Endpoint]

  tosca.relationships.AttachesTo:
    derived_from: tosca.relationships.Root
    description: The source mounts the target as a disk.
    valid_target_types: [tosca.capabilities.Attachment]
    properties:
      location: {type: string, constraints: [min_length: 1], description: "Where it is mounted, such as /data."}
      device: {type: string, required: false, description: "The device that it appears as, such as /dev/vdb."}

  tosca.relationships.network.LinksTo:
    derived_from: tosca.relationships.DependsOn
    description: A port is plugged into a network.
    valid_target_types: [tosca.capabilities.network.Linkable]

  tosca.relationships.network.BindsTo:
    derived_from: tosca.relationships.DependsOn
    description: A port belongs to a server.
    valid_target_types: [tosca.capabilities.network.Bindable]

capability_types:
  tosca.capabilities.Root:
    description: The base of every capability type.

  tosca.capabilities.Node:
    derived_from: tosca.capabilities.Root
    description: Others can depend on the node.

  tosca.capabilities.Container:
    derived_from: tosca.capabilities.Root
    description: The node can host others.

  tosca.capabilities.Compute:
    derived_from: tosca.capabilities.Container
    description: The processors, memory and disk that the node gives to what it hosts.
    properties:
      num_cpus: {type: integer, required: false, constraints: [greater_or_equal: 1], description: Number of processors.}
      mem_size: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 MB], description: Amount of memory.}
      disk_size: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 MB], description: Size of the local disk.}
      cpu_frequency: {type: scalar-unit.frequency, required: false, constraints: [greater_or_equal: 0.1 GHz], description: Clock speed of each processor.}
      name: {type: string, required: false, description: The provider's name for this resource.}

  tosca.capabilities.OperatingSystem:
    derived_from: tosca.capabilities.Root
    description: The operating system that the node runs.
    properties:
      type: {type: string, required: false, description: "Its family, such as linux or windows."}
      distribution: {type: string, required: false, description: "Its distribution, such as debian or ubuntu."}
      version: {type: version, required: false, description: The release of that distribution.}
      architecture: {type: string, required: false, description: "Its processor architecture, such as x86_64."}

  tosca.capabilities.Scalable:
    derived_from: tosca.capabilities.Root
    description: The node can run as several copies.
    properties:
      min_instances: {type: integer, default: 1, description: The fewest copies.}
      max_instances: {type: integer, default: 1, description: The most copies.}
      default_instances: {type: integer, required: false, default: 1, description: How many copies it starts with.}

  tosca.capabilities.Storage:
    derived_from: tosca.capabilities.Root
    description: The node keeps data for others.
    properties:
      name: {type: string, required: false, description: The provider's name for this storage.}

  tosca.capabilities.Attachment:
    derived_from: tosca.capabilities.Root
    description: The node can be attached as a disk.

  tosca.capabilities.Endpoint:
    derived_from: tosca.capabilities.Root
    description: An address that others connect to.
    properties:
      protocol: {type: string, default: tcp, description: "What is spoken there, such as tcp or https."}
      port: {type: tosca.datatypes.network.PortDef, required: false, description: The port that it listens on.}
      ports: {type: map, required: false, entry_schema: tosca.datatypes.network.PortSpec, constraints: [min_length: 1], description: "Its ports by name, where it has several."}
      url_path: {type: string, required: false, description: The path part of its URL.}
      secure: {type: boolean, required: false, default: false, description: Whether connections have to be secured.}
      initiator: {type: string, required: false, default: source, constraints: [valid_values: [source, target, peer]], description: Which side opens the connection.}
      network_name: {type: string, required: false, default: PRIVATE, description: "The network that it is on: a name, PRIVATE or PUBLIC."}
      port_name: {type: string, required: false, description: The network port that it is bound to.}
    attributes:
      ip_address: {type: string, description: The address that it can be reached at.}

  tosca.capabilities.Endpoint.Public:
    derived_from: tosca.capabilities.Endpoint
    description: An endpoint that is open to the internet.
    properties:
      network_name: {type: string, default: PUBLIC, constraints: [equal: PUBLIC], description: Always the public network.}
      dns_name: {type: string, required: false, status: experimental, description: A name to register for it.}
      floating: {type: boolean, default: false, status: experimental, description: Whether its address comes from a pool of floating addresses.}

  tosca.capabilities.Endpoint.Admin:
    derived_from: tosca.capabilities.Endpoint
    description: A secured endpoint for administrators.
    properties:
      secure: {type: boolean, default: true, constraints: [equal: true], description: Always true.}

  tosca.capabilities.Endpoint.Database:
    derived_from: tosca.capabilities.Endpoint
    description: An endpoint for database clients.

  tosca.capabilities.Network:
    derived_from: tosca.capabilities.Root
    description: The node gives others access to a network.
    properties:
      name: {type: string, required: false, description: The provider's name for this network.}

  tosca.capabilities.network.Linkable:
    derived_from: tosca.capabilities.Node
    description: Ports can be plugged into the node.

  tosca.capabilities.network.Bindable:
    derived_from: tosca.capabilities.Node
    description: The node can have ports.

interface_types:
  tosca.interfaces.Root:
    description: The base of every interface type.

  tosca.interfaces.node.lifecycle.Standard:
    derived_from: tosca.interfaces.Root
    description: The life of a node, from creation to removal.
    operations:
      create: {description: Install or provision it.}
      configure: {description: Set it up before it starts.}
      start: {description: Put it into service.}
      stop: {description: Take it out of service.}
      delete: {description: Remove it.}

  tosca.interfaces.relationship.Configure:
    derived_from: tosca.interfaces.Root
    description: Work at either end of a relationship as it is made and undone.
    operations:
      pre_configure_source: {description: Runs before the source is configured.}
      post_configure_source: {description: Runs after the source is configured.}
      pre_configure_target: {description: Runs before the target is configured.}
      post_configure_target: {description: Runs after the target is configured.}
      add_target: {description: Tells the source that the target is ready.}
      add_source: {description: Tells the target that the source is ready.}
      target_changed: {description: Tells the source that the target has changed.}
      remove_target: {description: Tells the source that the target is leaving.}
      remove_source: {description: Tells the target that the source is leaving.}

data_types:
  tosca.datatypes.Root:
    description: The base of every structured data type.

  tosca.datatypes.json:
    derived_from: string
    description: Text that holds a JSON document.

  tosca.datatypes.xml:
    derived_from: string
    description: Text that holds an XML document.

  tosca.datatypes.Credential:
    derived_from: tosca.datatypes.Root
    description: What is needed to sign in somewhere.
    properties:
      user: {type: string, required: false, description: The account name.}
      token: {type: string, description: "The password, key or other secret."}
      token_type: {type: string, default: password, description: What kind of secret the token is.}
      protocol: {type: string, required: false, description: "The protocol that it is for, such as ssh."}
      keys: {type: map, required: false, entry_schema: string, description: Further values that the protocol asks for.}

  tosca.datatypes.TimeInterval:
    derived_from: tosca.datatypes.Root
    description: A period between two moments.
    properties:
      start_time: {type: timestamp, description: When it begins.}
      end_time: {type: timestamp, description: When it ends.}

  tosca.datatypes.network.PortDef:
    derived_from: integer
    description: A port number.
    constraints: [in_range: [1, 65535]]

  tosca.datatypes.network.PortSpec:
    derived_from: tosca.datatypes.Root
    description: A protocol with the ports at each end.
    properties:
      protocol: {type: string, default: tcp, constraints: [valid_values: [udp, tcp, igmp]], description: The transport protocol.}
      source: {type: tosca.datatypes.network.PortDef, required: false, description: The port at the source.}
      source_range: {type: range, required: false, constraints: [in_range: [1, 65535]], description: A range of ports at the source.}
      target: {type: tosca.datatypes.network.PortDef, required: false, description: The port at the target.}
      target_range: {type: range, required: false, constraints: [in_range: [1, 65535]], description: A range of ports at the target.}

  tosca.datatypes.network.NetworkInfo:
    derived_from: tosca.datatypes.Root
    description: A network that a server has joined.
    properties:
      network_name: {type: string, description: The network's name.}
      network_id: {type: string, description: The provider's id for the network.}
      addresses: {type: list, entry_schema: string, description: The server's addresses on it.}

  tosca.datatypes.network.PortInfo:
    derived_from: tosca.datatypes.Root
    description: A network port of a server.
    properties:
      port_name: {type: string, description: The port's name.}
      port_id: {type: string, description: The provider's id for the port.}
      network_id: {type: string, description: The provider's id for its network.}
      mac_address: {type: string, description: Its hardware address.}
      addresses: {type: list, entry_schema: string, description: Its IP addresses.}

artifact_types:
  tosca.artifacts.Root:
    description: The base of every artifact type.

  tosca.artifacts.File:
    derived_from: tosca.artifacts.Root
    description: A plain file.

  tosca.artifacts.template:
    derived_from: tosca.artifacts.Root
    description: A file with blanks that are filled in before use.

  tosca.artifacts.Deployment:
    derived_from: tosca.artifacts.Root
    description: Something that a node is made from.

  tosca.artifacts.Deployment.Image:
    derived_from: tosca.artifacts.Deployment
    description: An image of a machine or container.

  tosca.artifacts.Deployment.Image.VM:
    derived_from: tosca.artifacts.Deployment.Image
    description: A disk image that a virtual machine boots.

  tosca.artifacts.Implementation:
    derived_from: tosca.artifacts.Root
    description: Code that carries out an operation.

  tosca.artifacts.Implementation.Bash:
    derived_from: tosca.artifacts.Implementation
    description: A shell script.
    mime_type: application/x-sh
    file_ext: [sh]

  tosca.artifacts.Implementation.Python:
    derived_from: tosca.artifacts.Implementation
    description: A Python script.
    mime_type: application/x-python
    file_ext: [py]

group_types:
  tosca.groups.Root:
    description: A set of nodes that are treated together.

policy_types:
  tosca.policies.Root:
    description: The base of every policy type.

  tosca.policies.Placement:
    derived_from: tosca.policies.Root
    description: Says where nodes may run.

  tosca.policies.Scaling:
    derived_from: tosca.policies.Root
    description: Says when nodes grow and shrink in number.

  tosca.policies.Update:
    derived_from: tosca.policies.Root
    description: Says how nodes are updated.

  tosca.policies.Performance:
    derived_from: tosca.policies.Root
    description: Says how fast nodes have to be.
