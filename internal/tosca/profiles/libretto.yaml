# What Libretto adds to TOSCA, in plain TOSCA. It stands on no other profile, so
# that files of any version can import it.
tosca_definitions_version: tosca_2_0

profile: libretto

description: Policies that guide how Libretto plans a service.

policy_types:
  libretto.Selection:
    description: >-
      Says which inventory nodes to prefer for the open requirements of its
      targets, or for targets that are "select" nodes, and what to do when too
      few match.
    properties:
      requirement:
        type: string
        required: false
        description: The one requirement that this is about. Left out, it is about all of them.
      prefer:
        type: list
        entry_schema: libretto.Preference
        required: false
        description: How to rank the matches. A later entry decides only between those that the earlier ones rank alike.
      when_too_few:
        type: string
        default: fail
        validation: {$valid_values: [$value, [fail, wait, order]]}
        description: Refuse the order, accept it and wait for a match, or order a catalog item first.
      item:
        type: string
        required: false
        description: The catalog item to order first.
      item_inputs:
        type: map
        entry_schema: string
        required: false
        description: The inputs to order that item with, as they would be typed into its form.

data_types:
  libretto.Preference:
    description: One way to rank the inventory nodes that match.
    properties:
      by:
        type: string
        validation: {$valid_values: [$value, [lowest, highest, equal, least_allocated, most_allocated]]}
        description: Put first the lowest or highest value of a property, those where it equals a value, or the least or most allocated.
      property:
        type: string
        required: false
        description: The property to compare. For allocation, left out means the fullest one.
      capability:
        type: string
        required: false
        description: The capability that has the property. Left out, it is a property of the node.
      value:
        type: string
        required: false
        description: The value to look for when ranking by equality.
