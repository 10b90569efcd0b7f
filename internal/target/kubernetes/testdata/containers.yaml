# The Simple Profile's container applications, as its own examples write them.
tosca_definitions_version: tosca_simple_yaml_1_3
repositories:
  registry: {url: "https://registry.example.org:5000/team/"}
artifact_types:
  Image: {derived_from: tosca.artifacts.Deployment.Image}
node_types:
  App:
    derived_from: tosca.nodes.Container.Application
    capabilities:
      endpoint: tosca.capabilities.Endpoint
    requirements:
      - database: {capability: tosca.capabilities.Endpoint, relationship: tosca.relationships.ConnectsTo, occurrences: [0, 1]}
      - disk: {capability: tosca.capabilities.Attachment, relationship: tosca.relationships.AttachesTo, occurrences: [0, 1]}
topology_template:
  inputs:
    title: {type: string, default: $(id)}
    db_password: {type: string, default: swordfish}
  node_templates:
    server: {type: tosca.nodes.Compute}
    runtime:
      type: tosca.nodes.Container.Runtime
      capabilities:
        host: {properties: {num_cpus: 2, mem_size: 1.5 GiB}}
        scalable: {properties: {min_instances: 2, max_instances: 5}}
      requirements: [host: server]
    blog:
      type: App
      artifacts:
        image: {type: Image, file: "blog:1", repository: registry}
      capabilities:
        endpoint: {properties: {protocol: http}}
      interfaces:
        Standard:
          operations:
            create:
              implementation: image
              inputs: {TITLE: {get_input: title}, WORKERS: 4, DB_PASSWORD: {get_input: db_password}}
      requirements: [host: runtime, database: db]
    db:
      type: App
      artifacts:
        image: {type: Image, file: "postgres:17"}
      capabilities:
        endpoint: {properties: {port: 5432}}
      requirements:
        - disk: {node: data, relationship: {type: tosca.relationships.AttachesTo, properties: {location: /var/lib/data}}}
    data:
      type: tosca.nodes.Storage.BlockStorage
      properties: {name: data, size: 2 GB}
    worker:
      type: tosca.nodes.Container.Application
      artifacts:
        image: {type: Image, file: "worker:1"}
