# What a shared database is to those who use one. The item that makes one and
# the application that selects one carry this same file.
tosca_definitions_version: tosca_2_0

imports:
  - profile: org.oasis-open.simple:2.0

capability_types:
  starter.DatabaseAccess:
    derived_from: Endpoint.Database
    description: Applications can connect, each taking a share of the connections.
    properties:
      connections: {type: integer, description: How many can be open at once.}

node_types:
  starter.SharedDatabase:
    derived_from: DBMS
    description: A PostgreSQL server that several applications use.
    properties:
      name: {type: string}
      version: {type: version}
      region: {type: string}
    capabilities:
      access: starter.DatabaseAccess
