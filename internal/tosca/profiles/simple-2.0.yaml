# The Simple Profile for TOSCA 2.0. Unlike those of 1.x, a file has to import it.
tosca_definitions_version: tosca_2_0

profile: org.oasis-open.simple:2.0

description: Servers, software, data and networks.

node_types:
  Root:
    description: The base of every node type. It has a lifecycle and can depend on any other node.
    attributes:
      state: {type: string, description: Where the node is in its lifecycle.}
    capabilities:
      feature: {type: Node}
    requirements:
      - dependency:
          capability: Node
          node: Root
          relationship: DependsOn
          count_range: [0, UNBOUNDED]
    interfaces:
      Standard: {type: Lifecycle.Standard}

  # Machines

  Abstract.Compute:
    derived_from: Root
    description: Processing power of any kind, with no word on its storage or network.
    capabilities:
      host: {type: Compute}

  Compute:
    derived_from: Abstract.Compute
    description: A server, virtual or physical, to install software on.
    attributes:
      private_address: {type: string, description: Its main address inside the provider's network.}
      public_address: {type: string, description: Its main address as seen from the internet.}
      networks: {type: map, entry_schema: NetworkInfo, description: "The networks that it joined, by name."}
      ports: {type: map, entry_schema: PortInfo, description: "Its network ports, by name."}
    capabilities:
      host: {type: Compute, valid_source_node_types: [SoftwareComponent]}
      os: {type: OperatingSystem}
      scalable: {type: Scalable}
      endpoint: {type: Endpoint.Admin}
      binding: {type: Bindable}
    requirements:
      - local_storage:
          capability: Attachment
          node: Storage.BlockStorage
          relationship: AttachesTo
          count_range: [0, UNBOUNDED]

  # Software

  SoftwareComponent:
    derived_from: Root
    description: Any piece of software that is installed on a server.
    properties:
      component_version: {type: version, required: false, description: The release to install.}
      admin_credential: {type: Credential, required: false, description: How its administrator signs in.}
    requirements:
      - host: {capability: Compute, node: Compute, relationship: HostedOn, count_range: [0, 1]}

  WebServer:
    derived_from: SoftwareComponent
    description: Software that serves web applications, such as nginx or Tomcat.
    capabilities:
      host: {type: Compute, valid_source_node_types: [WebApplication]}
      data_endpoint: {type: Endpoint}
      admin_endpoint: {type: Endpoint.Admin}

  WebApplication:
    derived_from: Root
    description: An application that runs in a web server.
    properties:
      context_root: {type: string, required: false, description: "The URL path that it is served under, such as /shop."}
    capabilities:
      app_endpoint: {type: Endpoint}
    requirements:
      - host: {capability: Compute, node: WebServer, relationship: HostedOn, count_range: [1, 1]}

  Container.Runtime:
    derived_from: SoftwareComponent
    description: An engine that runs containers on a server.
    capabilities:
      host: {type: Compute}
      scalable: {type: Scalable}

  Container.Application:
    derived_from: Root
    description: An application that is packaged as a container.
    requirements:
      - host: {capability: Compute, node: Container.Runtime, relationship: HostedOn, count_range: [1, 1]}

  # Data

  DBMS:
    derived_from: SoftwareComponent
    description: A database server, such as PostgreSQL or MySQL, that holds databases.
    properties:
      port: {type: integer, required: false, description: The port that it listens on.}
      root_password: {type: string, required: false, description: The password of its superuser.}
    capabilities:
      host: {type: Compute, valid_source_node_types: [Database]}

  Database:
    derived_from: Root
    description: One database inside a database server.
    properties:
      name: {type: string, description: What the database is called on its server.}
      port: {type: integer, required: false, description: The port that clients connect to.}
      user: {type: string, required: false, description: The account that owns it.}
      password: {type: string, required: false, description: The password of that account.}
    capabilities:
      database_endpoint: {type: Endpoint.Database}
    requirements:
      - host: {capability: Compute, node: DBMS, relationship: HostedOn, count_range: [1, 1]}

  Abstract.Storage:
    derived_from: Root
    description: Room for data, of any kind.
    properties:
      size: {type: scalar-unit.size, validation: {$greater_or_equal: [$value, 0 MB]}, description: How much room it starts with.}

  Storage.BlockStorage:
    derived_from: Abstract.Storage
    description: A disk volume that a server attaches.
    properties:
      size: {type: scalar-unit.size, validation: {$greater_or_equal: [$value, 1 MB]}, description: The size of a new volume.}
      volume_id: {type: string, required: false, description: Use this existing volume and make no new one.}
      snapshot_id: {type: string, required: false, description: Fill the new volume from this snapshot.}
    attributes:
      volume_id: {type: string, description: The id of the volume that it is.}
    capabilities:
      attachment: {type: Attachment}

  Storage.ObjectStorage:
    derived_from: Abstract.Storage
    description: A bucket of objects that is reached over the network.
    properties:
      name: {type: string, description: What the bucket is called.}
      maxsize: {type: scalar-unit.size, required: false, validation: {$greater_or_equal: [$value, 0 GB]}, description: How large it may grow.}
    capabilities:
      storage_endpoint: {type: Endpoint}

  # Network

  Network:
    derived_from: Root
    description: A network, new or existing, that ports link to.
    properties:
      network_name: {type: string, required: false, description: Its name. With no address range this means an existing network.}
      network_id: {type: string, required: false, description: The provider's id of an existing network to use.}
      ip_version: {type: integer, required: false, default: 4, validation: {$valid_values: [$value, [4, 6]]}, description: IPv4 or IPv6.}
      cidr: {type: string, required: false, description: "Its address range, such as 10.0.0.0/24."}
      start_ip: {type: string, required: false, description: The first address to hand out.}
      end_ip: {type: string, required: false, description: The last address to hand out.}
      gateway_ip: {type: string, required: false, description: The address of its router.}
      dhcp_enabled: {type: boolean, default: false, description: Whether addresses are handed out by DHCP.}
      network_type: {type: string, required: false, description: "How it is carried, such as flat, vlan or vxlan."}
      physical_network: {type: string, required: false, description: The physical network that carries it.}
      segmentation_id: {type: string, required: false, description: Its VLAN tag or tunnel id.}
    capabilities:
      link: {type: Linkable}

  Port:
    derived_from: Root
    description: A network card that joins one server to one network.
    properties:
      order: {type: integer, default: 0, validation: {$greater_or_equal: [$value, 0]}, description: "Its place among the server's cards, from 0."}
      is_default: {type: boolean, required: false, default: false, description: Whether the server's default route uses it.}
      ip_address: {type: string, required: false, description: A fixed address to ask for.}
      ip_range_start: {type: string, required: false, description: The lowest address that it may get.}
      ip_range_end: {type: string, required: false, description: The highest address that it may get.}
    requirements:
      - link: {capability: Linkable, relationship: LinksTo, count_range: [1, 1]}
      - binding: {capability: Bindable, relationship: BindsTo, count_range: [1, 1]}

  LoadBalancer:
    derived_from: Root
    description: One public address that spreads traffic over several applications.
    properties:
      algorithm: {type: string, required: false, description: "How traffic is spread, such as round robin."}
    capabilities:
      client: {type: Endpoint.Public}
    requirements:
      - application: {capability: Endpoint, relationship: RoutesTo, count_range: [0, UNBOUNDED]}

relationship_types:
  Root:
    description: The base of every relationship type.
    interfaces:
      Configure: {type: Relationship.Configure}

  HostedOn:
    derived_from: Root
    description: The source runs on or inside the target.
    valid_capability_types: [Container]

  DependsOn:
    derived_from: Root
    description: The target has to be ready before the source.
    valid_capability_types: [Node]

  ConnectsTo:
    derived_from: Root
    description: The source talks to an endpoint of the target.
    valid_capability_types: [Endpoint]
    properties:
      credential: {type: Credential, required: false, description: How the source signs in.}

  RoutesTo:
    derived_from: ConnectsTo
    description: The source passes traffic on to the target.
    valid_capability_types: [Endpoint]

  AttachesTo:
    derived_from: Root
    description: The source mounts the target as a disk.
    valid_capability_types: [Attachment]
    properties:
      location: {type: string, validation: {$greater_or_equal: [$length: [$value], 1]}, description: "Where it is mounted, such as /data."}
      device: {type: string, required: false, description: "The device that it appears as, such as /dev/vdb."}

  LinksTo:
    derived_from: DependsOn
    description: A port is plugged into a network.
    valid_capability_types: [Linkable]

  BindsTo:
    derived_from: DependsOn
    description: A port belongs to a server.
    valid_capability_types: [Bindable]

capability_types:
  Node:
    description: Others can depend on the node.

  Container:
    description: The node can host others.

  Compute:
    derived_from: Container
    description: The processors, memory and disk that the node gives to what it hosts.
    properties:
      num_cpus: {type: integer, required: false, validation: {$greater_or_equal: [$value, 1]}, description: Number of processors.}
      mem_size: {type: scalar-unit.size, required: false, validation: {$greater_or_equal: [$value, 0 MB]}, description: Amount of memory.}
      disk_size: {type: scalar-unit.size, required: false, validation: {$greater_or_equal: [$value, 0 MB]}, description: Size of the local disk.}
      cpu_frequency: {type: scalar-unit.frequency, required: false, validation: {$greater_or_equal: [$value, 0.1 GHz]}, description: Clock speed of each processor.}

  OperatingSystem:
    description: The operating system that the node runs.
    properties:
      type: {type: string, required: false, description: "Its family, such as linux or windows."}
      distribution: {type: string, required: false, description: "Its distribution, such as debian or ubuntu."}
      version: {type: version, required: false, description: The release of that distribution.}
      architecture: {type: string, required: false, description: "Its processor architecture, such as x86_64."}

  Scalable:
    description: The node can run as several copies.
    properties:
      min_instances: {type: integer, default: 1, description: The fewest copies.}
      max_instances: {type: integer, default: 1, description: The most copies.}
      default_instances: {type: integer, required: false, description: How many copies it starts with.}

  Attachment:
    description: The node can be attached as a disk.

  Endpoint:
    description: An address that others connect to.
    properties:
      protocol: {type: string, default: tcp, description: "What is spoken there, such as tcp or https."}
      port: {type: PortDef, required: false, description: The port that it listens on.}
      ports: {type: map, required: false, entry_schema: PortSpec, validation: {$greater_or_equal: [$length: [$value], 1]}, description: "Its ports by name, where it has several."}
      url_path: {type: string, required: false, description: The path part of its URL.}
      secure: {type: boolean, required: false, default: false, description: Whether connections have to be secured.}
      initiator: {type: string, default: source, validation: {$valid_values: [$value, [source, target, peer]]}, description: Which side opens the connection.}
      network_name: {type: string, required: false, default: PRIVATE, description: "The network that it is on: a name, PRIVATE or PUBLIC."}
      port_name: {type: string, required: false, description: The network port that it is bound to.}
    attributes:
      ip_address: {type: string, description: The address that it can be reached at.}

  Endpoint.Public:
    derived_from: Endpoint
    description: An endpoint that is open to the internet.
    properties:
      network_name: {type: string, value: PUBLIC, description: Always the public network.}
      dns_name: {type: string, required: false, description: A name to register for it.}
      floating: {type: boolean, default: false, description: Whether its address comes from a pool of floating addresses.}

  Endpoint.Admin:
    derived_from: Endpoint
    description: A secured endpoint for administrators.
    properties:
      secure: {type: boolean, value: true, description: Always true.}

  Endpoint.Database:
    derived_from: Endpoint
    description: An endpoint for database clients.

  Network:
    description: The node gives others access to a network.

  Linkable:
    derived_from: Node
    description: Ports can be plugged into the node.

  Bindable:
    derived_from: Node
    description: The node can have ports.

interface_types:
  Lifecycle.Standard:
    description: The life of a node, from creation to removal.
    operations:
      create: {description: Install or provision it.}
      configure: {description: Set it up before it starts.}
      start: {description: Put it into service.}
      modify: {description: Apply changed properties to it.}
      stop: {description: Take it out of service.}
      delete: {description: Remove it.}

  Relationship.Configure:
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
  # TOSCA 2.0 has no built-in units or ranges, so the profile defines those that
  # it uses, under their 1.x names.
  scalar-unit.size:
    derived_from: scalar
    description: An amount of data, such as 4 GB or 512 MiB.
    data_type: float
    units: {B: 1}
    prefixes: {"": 1, k: 1000, Ki: 1024, M: 1000000, Mi: 1048576, G: 1000000000, Gi: 1073741824, T: 1000000000000, Ti: 1099511627776}

  scalar-unit.frequency:
    derived_from: scalar
    description: A rate, such as 2.4 GHz.
    data_type: float
    units: {Hz: 1}
    prefixes: {"": 1, k: 1000, M: 1000000, G: 1000000000}

  range:
    derived_from: list
    description: A lowest and a highest number.
    entry_schema: integer
    validation: {$equal: [$length: [$value], 2]}

  json:
    derived_from: string
    description: Text that holds a JSON document.

  xml:
    derived_from: string
    description: Text that holds an XML document.

  Credential:
    description: What is needed to sign in somewhere.
    properties:
      user: {type: string, required: false, description: The account name.}
      token: {type: string, description: "The password, key or other secret."}
      token_type: {type: string, default: password, description: What kind of secret the token is.}
      protocol: {type: string, required: false, description: "The protocol that it is for, such as ssh."}
      keys: {type: map, required: false, entry_schema: string, description: Further values that the protocol asks for.}

  TimeInterval:
    description: A period between two moments.
    properties:
      start_time: {type: timestamp, description: When it begins.}
      end_time: {type: timestamp, description: When it ends.}

  PortDef:
    derived_from: integer
    description: A port number.
    validation: {$and: [$greater_or_equal: [$value, 1], $less_or_equal: [$value, 65535]]}

  PortSpec:
    description: A protocol with the ports at each end.
    properties:
      protocol: {type: string, default: tcp, validation: {$valid_values: [$value, [udp, tcp, igmp]]}, description: The transport protocol.}
      source: {type: PortDef, required: false, description: The port at the source.}
      source_range: {type: range, required: false, entry_schema: PortDef, description: A range of ports at the source.}
      target: {type: PortDef, required: false, description: The port at the target.}
      target_range: {type: range, required: false, entry_schema: PortDef, description: A range of ports at the target.}

  NetworkInfo:
    description: A network that a server has joined.
    properties:
      network_name: {type: string, description: The network's name.}
      network_id: {type: string, description: The provider's id for the network.}
      addresses: {type: list, entry_schema: string, description: The server's addresses on it.}

  PortInfo:
    description: A network port of a server.
    properties:
      port_name: {type: string, description: The port's name.}
      port_id: {type: string, description: The provider's id for the port.}
      network_id: {type: string, description: The provider's id for its network.}
      mac_address: {type: string, description: Its hardware address.}
      addresses: {type: list, entry_schema: string, description: Its IP addresses.}

artifact_types:
  Root:
    description: The base of every artifact type.

  File:
    derived_from: Root
    description: A plain file.

  Deployment:
    derived_from: Root
    description: Something that a node is made from.

  Deployment.Image:
    derived_from: Deployment
    description: An image of a machine or container.

  Deployment.Image.VM:
    derived_from: Deployment.Image
    description: A disk image that a virtual machine boots.

  Implementation:
    derived_from: Root
    description: Code that carries out an operation.

  Implementation.Bash:
    derived_from: Implementation
    description: A shell script.
    mime_type: application/x-sh
    file_ext: [sh]

  Implementation.Python:
    derived_from: Implementation
    description: A Python script.
    mime_type: application/x-python
    file_ext: [py]

group_types:
  Root:
    description: A set of nodes that are treated together.
    members: [Root]

policy_types:
  Placement:
    description: Says where nodes may run.

  Scaling:
    description: Says when nodes grow and shrink in number.

  Update:
    description: Says how nodes are updated.

  Performance:
    description: Says how fast nodes have to be.
