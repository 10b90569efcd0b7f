# Where TOSCA Simple Profile 1.2 differs from 1.3. A type here replaces the one
# of the same name, and ~ removes it.
tosca_definitions_version: tosca_simple_yaml_1_2

node_types:
  tosca.nodes.Abstract.Storage:
    derived_from: tosca.nodes.Root
    description: Room for data, of any kind.
    properties:
      name: {type: string, description: What the storage is called.}
      size: {type: scalar-unit.size, required: false, default: 0 MB, constraints: [greater_or_equal: 0 MB], description: How much room it starts with.}

artifact_types:
  tosca.artifacts.template: ~

group_types:
  tosca.groups.Root:
    description: A set of nodes that are treated together.
    interfaces:
      Standard: {type: tosca.interfaces.node.lifecycle.Standard}
