tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0
functions:
  root:
    signatures:
      - {arguments: [integer], result: float}
      - {arguments: [float], optional_arguments: [integer], result: float}
node_types:
  Pool:
    derived_from: Root
    properties:
      least: {type: integer, default: 1}
      most: {type: integer, required: false, validation: {$greater_or_equal: [$value, {$get_property: [SELF, least]}]}}
      label: {type: string, required: false}
      ratio: {type: float, required: false}
      tags: {type: list, entry_schema: string, required: false}
      kind: {type: string, value: pool}
  Strict:
    derived_from: Pool
    properties:
      least: {validation: {$greater_than: [$value, 5]}} # WARNING "inherited default 1 no longer applies"
service_template:
  inputs:
    names: {type: list, entry_schema: string}
    cpus: {type: integer, default: 2}
  node_templates:
    server:
      type: Compute
      count: -1 # ERROR "cannot be negative"
      properties: {num_cpus: 2} # ERROR "it belongs to the capability "host""
      capabilities:
        hots: {} # ERROR "did you mean "host""
        host:
          properties:
            num_cpus: {$get_input: cpu} # ERROR "no input "cpu"; did you mean "cpus""
            mem_size: 4 gb # ERROR "one of the units"
            disk_size: 4GB # BENT "needs a space"
    dbms:
      type: DBMS
      properties:
        prot: 1 # ERROR "node "dbms" has no property "prot"; did you mean "port"?"
        root_password: {get_input: [names, 0]} # BENT "functions start with"
      requirements:
        - host: servr # ERROR "did you mean "server""
    db: # ERROR "needs a value for property "name""
      type: Database
      requirements:
        - host: pool # ERROR "it is of type Pool, not DBMS"
    lonely: # WARNING "needs a host"
      type: WebServer
    unknown:
      type: Comptue # ERROR "did you mean "Compute""
      properties: {anything: 1}
      requirements: [whatever: server]
    pool:
      type: Pool
      directives: [selct] # ERROR "did you mean "select""
      properties:
        least: 5
        most: 2 # ERROR "must meet the rule"
        label: {$get_input: names} # ERROR "is of type string, but this gives list"
        ratio: {$root: [a]} # ERROR "no signature"
        tags: [$$literal, $HOME] # WARNING "write "$$HOME""
        kind: lake # ERROR "has the fixed value pool"
      requirements:
        - dependency: unknown
    first:
      type: Pool
      properties:
        label: {$get_property: [second, label]}
        least: {$remainder: [1, 0]} # ERROR "divides by zero"
        most: {$get_property: [pool, mots]} # ERROR "did you mean "most""
        ratio: {$get_attribute: [SELF, RELATIONSHIP, nothing, TARGET, x]} # BENT "has no requirement "nothing""
        tags: {$get_property: [pool, ALL, label]}
    second:
      type: Pool
      properties:
        label: {$concat: [x, {$get_property: [first, label]}]} # ERROR "depends on itself"
        least: {$lenght: [abc]} # ERROR "did you mean "$length""
        most: $value # ERROR "only in a validation clause"
        ratio: {$round: [1, 2]} # ERROR "takes 1 argument, not 2"
    third:
      type: Strict
      properties:
        label: {$concat: [a, [b]]} # ERROR "texts or lists, not both"
        most: {$quotient: [{$get_input: cpus}, 2]} # BENT "this gives float"
        least: {$get_property: [first, tags]} # ERROR "property "least" is of type integer, but this gives list"
      requirements:
        - dependency:
            node: Pool
            node_filter: {$less_than: [{$get_property: [SELF, TARGET, least]}, few]} # BENT "must be a whole number"
    fourth: {type: Strict} # ERROR "needs a value for property "least""
    twin: {copy: triplet} # ERROR "is a copy itself"
    triplet: {copy: plain}
    plain: {type: Pool}
    found:
      type: Database
      directives: [select]
      node_filter: {$equal: [{$get_property: [SELF, nmae]}, a]} # WARNING "did you mean "name""
  groups:
    all:
      type: Root
      members: [server, all, sever] # ERROR "member of itself" # ERROR "no node "sever""
  policies:
    - near: {type: Placement, targets: [all]}
    - near: {type: Placement} # ERROR "given twice"
  workflows:
    restart:
      steps:
        stop:
          target: server
          activities:
            - call_operation: Standard.stpo # ERROR "did you mean "Standard.stop""
            - inline: other # ERROR "no workflow "other""
          on_success: begin # ERROR "has no step "begin""
        idle: {target: server} # ERROR "needs a value for "activities""
  outputs:
    me: {value: {$get_attribute: [SELF, state]}} # ERROR "SELF means nothing here"
  substitution_mappings:
    node_type: Database
    properties:
      name: nmes # ERROR "did you mean "names""
      port: names # ERROR "is of type list, but this gives integer"
    capabilities:
      database_endpoint: [server, host] # BENT "is of type Endpoint.Database"
      other: [server, host] # ERROR "has no capability "other""
    requirements:
      - host: server # ERROR "only if that has the directive "select""
      - host: [lonely, hots] # ERROR "did you mean "host"" # BENT "mapped more often"
