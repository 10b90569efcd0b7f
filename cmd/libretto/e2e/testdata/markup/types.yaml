tosca_definitions_version: tosca_2_0
profile: test.marked
description: "^profilehelp"
imports:
  - profile: org.oasis-open.simple:2.0
node_types:
  "^librarytype":
    derived_from: Root
    description: "^librarytypehelp"
    properties:
      note: {type: string, default: "^librarydefault", description: "^libraryhelp"}
