tosca_definitions_version: tosca_2_0
data_types:
  Port:
    derived_from: integer
    validation: {$and: [{$greater_than: [$value, 0]}, {$less_than: [$value, 65536]}]}
  Loop: {derived_from: Pool}
  Pool: {derived_from: Loop} # ERROR "derives from itself"
  Child: {derived_from: Loop, properties: {any: {required: false}}}
  string: {derived_from: integer} # BENT "name of a built-in type"
  Bare: {description: nothing} # BENT "needs derived_from or properties"
  Typo: {derived_from: Prot} # ERROR "did you mean "Port""
  Ports:
    derived_from: list
    entry_schema: Port
    key_schema: Port # BENT "not a map"
  Narrower:
    derived_from: Ports
    entry_schema: float # BENT "from which "float" does not derive"
  Counted:
    derived_from: map
    key_schema: Port # BENT "must be of type string"
  Span:
    properties:
      low: {type: float}
      high: {type: float, default: 10}
      inner: {type: Span, required: false}
    validation: {$greater_or_equal: [{$value: [high]}, {$value: [lwo]}]} # ERROR "no part lwo; did you mean "low""
  Endless:
    properties:
      more: {type: Endless, default: {}} # ERROR "would hold itself"
  Wrong:
    derived_from: Port
    validation: {$less_than: [$value, many]} # ERROR "must be a whole number"
  NotACondition:
    derived_from: Port
    validation: {$sum: [1, 2]} # ERROR "is of type boolean, but this gives integer"
  NoDollar:
    derived_from: Port
    validation: {less_than: [$value, 5]} # ERROR "did you mean "$less_than""
  BadPattern:
    derived_from: version
    validation: {$matches: [x, "(unclosed"]} # ERROR "pattern cannot be read"
  Length:
    derived_from: scalar
    units: {m: 1}
    prefixes: {"": 1, c: 0.01, k: 1000}
  Positive:
    derived_from: Length
    validation: {$greater_than: [$value, 0.0]} # BENT "write 0 m"
  Shifted:
    derived_from: Length
    prefixes: {k: 1024} # ERROR "cannot be changed"
  NoUnits: {derived_from: scalar} # ERROR "needs a value for "units""
capability_types:
  Host: {valid_source_node_types: [App]}
  Wider:
    derived_from: Host
    valid_source_node_types: [Server] # BENT "may only narrow"
  Other: {}
interface_types:
  Life:
    operations:
      start:
        outputs:
          pid: [SELF, pid] # BENT "cannot be mapped in an interface type"
    stop: {} # BENT "belongs under "operations""
relationship_types:
  On: {valid_capability_types: [Server, Hots]} # ERROR "did you mean "Host""
node_types:
  Server:
    properties:
      port: {type: Port, default: 0} # ERROR "is 0, but must be more than 0"
      span: {type: Span, default: {high: 1}} # ERROR "needs a value for "low""
      size: {type: Length, default: 3 km, validation: {$less_than: [$value, 250 cm]}} # ERROR "less than 250 cm"
      zone: {type: version, value: "1.0"}
      loose: {required: false} # ERROR "needs a definition with a "type""
      tier: {type: Port, requird: false} # ERROR "did you mean "required""
    capabilities:
      host:
        type: Host
        properties: {cpus: 2} # ERROR "has no property "cpus""
  App:
    requirements:
      - host: {capability: host, node: Server, count_range: [1, 2]}
      - peer: {capability: Other, count_range: [3, 1]} # ERROR "must not end before it starts"
      - peer: Other # BENT "defined twice"
      - odd: {capability: Other, node: Server} # WARNING "only a derived type can fulfil"
    interfaces:
      life:
        type: Life
        operations:
          strat: run.sh # ERROR "did you mean "start""
    artifacts:
      image: {type: Host, file: a} # ERROR "that is the name of a capability type"
  Refined:
    derived_from: Server
    properties:
      port: {type: float} # BENT "does not derive"
      size: {required: false} # BENT "cannot become optional"
      zone: "2.0" # ERROR "fixed value already"
    capabilities:
      host: Other # BENT "does not derive"
  Greedy:
    derived_from: App
    requirements:
      - host: {count_range: [0, 5]} # BENT "must lie within the inherited [1, 2]"
policy_types:
  Guard:
    triggers:
      down: {action: [{set_state: error}]} # BENT "needs the name of an event"
      up: {event: e, action: [{reboot: now}]} # ERROR "no activity "reboot""
functions:
  none: {signatures: []} # ERROR "at least one signature"
