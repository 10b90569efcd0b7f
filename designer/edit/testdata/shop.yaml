# A shop, with every kind of reference to its database.
tosca_definitions_version: tosca_simple_yaml_1_3

description: The shop keeps its orders in db.

metadata:
  x-reviewed-by: ops   # a key that no tool knows

topology_template:
  inputs:
    port:
      type: integer
      default: 5432

  node_templates:
    server:
      type: tosca.nodes.Compute
      capabilities:
        host: {properties: {num_cpus: 2,  mem_size: 4 GB}}

    dbms:
      type: tosca.nodes.DBMS
      properties:
        port: { get_input: port }
      requirements:
        - host: server

    # The orders.
    db:
      type: tosca.nodes.Database
      description: |
        db holds the orders,
        and db_2 the rest.
      properties:
        name: db  # as the driver knows it
      requirements:
        - host: dbms

    db_2:
      type: tosca.nodes.Database
      properties:
        name: { concat: [{ get_property: [db, name] }, "_2"] }
        user: 'db'
      requirements:
        - host: dbms
        - dependency:
            node: db

    web:
      type: tosca.nodes.WebServer
      requirements:
        - host: server
        - dependency: db

  groups:
    data:
      type: tosca.groups.Root
      members: [db, db_2]

  policies:
    - near:
        type: tosca.policies.Placement
        targets: [db, web]

  workflows:
    backup:
      steps:
        pause:
          target: web
          activities:
            - set_state: stopping
          on_success: [dump]
        dump:
          target: db
          activities:
            - call_operation: Standard.stop
          on_success: [resume]
        resume:
          target: web
          activities:
            - set_state: started

  outputs:
    database:
      value: { get_attribute: [db, tosca_name] }

  substitution_mappings:
    node_type: tosca.nodes.Root
    capabilities:
      feature: [db, feature]
