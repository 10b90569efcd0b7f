# Where TOSCA Simple Profile 1.1 differs from 1.2. A type here replaces the one
# of the same name, and ~ removes it. Most differ in one thing: hosting is
# offered through the Container capability, not through Compute.
tosca_definitions_version: tosca_simple_yaml_1_1

node_types:
  tosca.nodes.Abstract.Compute: ~
  tosca.nodes.Abstract.Storage: ~

  tosca.nodes.Compute:
    derived_from: tosca.nodes.Root
    description: A server, virtual or physical, to install software on.
    attributes:
      private_address: {type: string, description: Its main address inside the provider's network.}
      public_address: {type: string, description: Its main address as seen from the internet.}
      networks: {type: map, entry_schema: tosca.datatypes.network.NetworkInfo, description: "The networks that it joined, by name."}
      ports: {type: map, entry_schema: tosca.datatypes.network.PortInfo, description: "Its network ports, by name."}
    capabilities:
      host: {type: tosca.capabilities.Container, valid_source_types: [tosca.nodes.SoftwareComponent]}
      os: {type: tosca.capabilities.OperatingSystem}
      scalable: {type: tosca.capabilities.Scalable}
      endpoint: {type: tosca.capabilities.Endpoint.Admin}
      binding: {type: tosca.capabilities.network.Bindable}
    requirements:
      - local_storage:
          capability: tosca.capabilities.Attachment
          node: tosca.nodes.BlockStorage
          relationship: tosca.relationships.AttachesTo
          occurrences: [0, UNBOUNDED]

  tosca.nodes.SoftwareComponent:
    derived_from: tosca.nodes.Root
    description: Any piece of software that is installed on a server.
    properties:
      component_version: {type: version, required: false, description: The release to install.}
      admin_credential: {type: tosca.datatypes.Credential, required: false, description: How its administrator signs in.}
    requirements:
      - host: {capability: tosca.capabilities.Container, node: tosca.nodes.Compute, relationship: tosca.relationships.HostedOn}

  tosca.nodes.WebServer:
    derived_from: tosca.nodes.SoftwareComponent
    description: Software that serves web applications, such as nginx or Tomcat.
    capabilities:
      host: {type: tosca.capabilities.Container, valid_source_types: [tosca.nodes.WebApplication]}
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
      - host: {capability: tosca.capabilities.Container, node: tosca.nodes.WebServer, relationship: tosca.relationships.HostedOn}

  tosca.nodes.Container.Runtime:
    derived_from: tosca.nodes.SoftwareComponent
    description: An engine that runs containers on a server.
    capabilities:
      host: {type: tosca.capabilities.Container}
      scalable: {type: tosca.capabilities.Scalable}

  tosca.nodes.Container.Application:
    derived_from: tosca.nodes.Root
    description: An application that is packaged as a container.
    requirements:
      - host: {capability: tosca.capabilities.Container, node: tosca.nodes.Container.Runtime, relationship: tosca.relationships.HostedOn}
      - storage: {capability: tosca.capabilities.Storage}
      - network: {capability: tosca.capabilities.Endpoint}

  tosca.nodes.DBMS:
    derived_from: tosca.nodes.SoftwareComponent
    description: A database server, such as PostgreSQL or MySQL, that holds databases.
    properties:
      port: {type: integer, required: false, description: The port that it listens on.}
      root_password: {type: string, required: false, description: The password of its superuser.}
    capabilities:
      host: {type: tosca.capabilities.Container, valid_source_types: [tosca.nodes.Database]}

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
      - host: {capability: tosca.capabilities.Container, node: tosca.nodes.DBMS, relationship: tosca.relationships.HostedOn}

  tosca.nodes.BlockStorage:
    derived_from: tosca.nodes.Root
    description: A disk volume that a server attaches.
    properties:
      size: {type: scalar-unit.size, constraints: [greater_or_equal: 1 MB], description: The size of a new volume.}
      volume_id: {type: string, required: false, description: Use this existing volume and make no new one.}
      snapshot_id: {type: string, required: false, description: Fill the new volume from this snapshot.}
    attributes:
      volume_id: {type: string, description: The id of the volume that it is.}
    capabilities:
      attachment: {type: tosca.capabilities.Attachment}

  # The 1.1 standard uses both names for a volume.
  tosca.nodes.Storage.BlockStorage:
    derived_from: tosca.nodes.BlockStorage
    description: A disk volume that a server attaches.

  tosca.nodes.Storage.ObjectStorage:
    derived_from: tosca.nodes.Root
    description: A bucket of objects that is reached over the network.
    properties:
      name: {type: string, description: What the bucket is called.}
      size: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 GB], description: How much room it starts with.}
      maxsize: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 GB], description: How large it may grow.}
    capabilities:
      storage_endpoint: {type: tosca.capabilities.Endpoint}

capability_types:
  tosca.capabilities.Compute:
    derived_from: tosca.capabilities.Root
    description: The processors, memory and disk that the node gives to what it hosts.
    properties:
      num_cpus: {type: integer, required: false, constraints: [greater_or_equal: 1], description: Number of processors.}
      mem_size: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 MB], description: Amount of memory.}
      disk_size: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 MB], description: Size of the local disk.}
      cpu_frequency: {type: scalar-unit.frequency, required: false, constraints: [greater_or_equal: 0.1 GHz], description: Clock speed of each processor.}
      name: {type: string, required: false, description: The provider's name for this resource.}

  tosca.capabilities.Container:
    derived_from: tosca.capabilities.Compute
    description: The node can host others.

data_types:
  tosca.datatypes.json: ~
  tosca.datatypes.xml: ~
