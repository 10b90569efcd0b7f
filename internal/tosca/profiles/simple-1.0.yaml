# Where TOSCA Simple Profile 1.0 differs from 1.1. A type here replaces the one
# of the same name, and ~ removes it.
tosca_definitions_version: tosca_simple_yaml_1_0

node_types:
  tosca.nodes.Storage.BlockStorage: ~
  tosca.nodes.Storage.ObjectStorage: ~

  tosca.nodes.ObjectStorage:
    derived_from: tosca.nodes.Root
    description: A bucket of objects that is reached over the network.
    properties:
      name: {type: string, description: What the bucket is called.}
      size: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 GB], description: How much room it starts with.}
      maxsize: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 GB], description: How large it may grow.}
    capabilities:
      storage_endpoint: {type: tosca.capabilities.Endpoint}

  tosca.nodes.Database:
    derived_from: tosca.nodes.Root
    description: One database inside a database server.
    properties:
      name: {type: string, required: false, description: What the database is called on its server.}
      port: {type: integer, required: false, description: The port that clients connect to.}
      user: {type: string, required: false, description: The account that owns it.}
      password: {type: string, required: false, description: The password of that account.}
    capabilities:
      database_endpoint: {type: tosca.capabilities.Endpoint.Database}
    requirements:
      - host: {capability: tosca.capabilities.Container, node: tosca.nodes.DBMS, relationship: tosca.relationships.HostedOn}

  tosca.nodes.Container.Application:
    derived_from: tosca.nodes.Root
    description: An application that is packaged as a container.
    requirements:
      - host: {capability: tosca.capabilities.Container, node: tosca.nodes.Container.Runtime, relationship: tosca.relationships.HostedOn}

capability_types:
  tosca.capabilities.Compute: ~
  tosca.capabilities.Network: ~
  tosca.capabilities.Storage: ~

  tosca.capabilities.Container:
    derived_from: tosca.capabilities.Root
    description: The processors, memory and disk that the node gives to what it hosts.
    properties:
      num_cpus: {type: integer, required: false, constraints: [greater_or_equal: 1], description: Number of processors.}
      mem_size: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 MB], description: Amount of memory.}
      disk_size: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 MB], description: Size of the local disk.}
      cpu_frequency: {type: scalar-unit.frequency, required: false, constraints: [greater_or_equal: 0.1 GHz], description: Clock speed of each processor.}

data_types:
  tosca.datatypes.TimeInterval: ~
