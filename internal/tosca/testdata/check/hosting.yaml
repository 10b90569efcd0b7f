tosca_definitions_version: tosca_2_0
capability_types:
  Host: {}
node_types:
  Box:
    capabilities: {host: Host}
    requirements: [host: Host]
service_template:
  node_templates:
    outer: {type: Box, requirements: [host: inner]}
    inner: {type: Box, requirements: [host: outer]} # ERROR "hosted on itself, through "outer""
    guest: {type: Box, requirements: [host: inner]}
