tosca_definitions_version: tosca_2_0
profile: test.safes
imports:
  - profile: org.oasis-open.simple:2.0
node_types:
  test.Safe:
    derived_from: Root
    properties:
      # Their names do not say that they are secret.
      content: {type: string, validation: {$less_than: [$length: [$value], 200]}}
      extras: {type: map, entry_schema: string, required: false}
    attributes:
      receipt: {type: string}
