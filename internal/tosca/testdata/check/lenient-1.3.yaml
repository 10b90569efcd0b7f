tosca_definitions_version: tosca_simple_yaml_1_3
metadata:
  tabs: {main: [size]} # BENT "must be text, not a map"
imports:
  - ours: libretto # BENT "imports have no names"
dsl_definitions:
  small: &small
    num_cpus: 0 # ERROR "must be at least 1"
node_types:
  Thing:
    derived_from: tosca:Root
    properties:
      name: {type: string, constraints: [pattern: "[a-z]+", max_length: 5]}
      ports: {type: range, required: false, constraints: [in_range: [1, 100]]}
      level: {type: integer, required: no, constraints: [min_length: 1]} # BENT "read as false" # BENT "says nothing about"
      odd: {type: integer, required: false, constraints: [grater_than: 1]} # ERROR "did you mean "greater_than""
      newer: {type: integer, default: 1, validation: {$greater_than: [$value, 5]}} # BENT "is called" # ERROR "must be more than 5"
      extra: {type: string, required: false, label: Extra} # BENT "so it is ignored"
topology_template:
  inputs:
    size:
      type: scalar-unit.size
      default: 1 GiB # ERROR "must be 1 GB or 2 GB"
      constraints: [valid_values: [1 GB, 2 GB]]
  node_templates:
    a:
      type: Compute
      capabilities: {host: {properties: *small}}
    b:
      type: tosca.nodes.Compute
      capabilities: {host: {properties: {<<: *small, mem_size: 4gb}}}
      requirements:
        local_storage: disk # BENT "must be a list" # BENT "needs a value for property "location""
    disk:
      type: BlockStorage
      properties: {name: 007, size: 1 GB} # BENT "007 needs quotes"
    thing:
      type: Thing
      properties:
        name: abc1 # ERROR "must match the pattern [a-z]+"
        ports: [5, 500] # ERROR "must"
        level: {get_inptu: size} # ERROR "did you mean "get_input""
      requirement: [] # ERROR "did you mean "requirements""
    one:
      type: Container.Runtime
      requirements:
        - host: {node_filter: {capabilities: [host: {properties: [num_cpus: {greater_than: few}]}]}} # ERROR "must be a whole number"
    web:
      type: WebServer
      interfaces:
        Standard:
          create: install.sh
          configrue: setup.sh # ERROR "did you mean "configure""
      requirements:
        - host: a
        - host: b # BENT "at most 1"
  outputs:
    address: {value: {get_attribute: [a, pubic_address]}} # BENT "did you mean "public_address""
