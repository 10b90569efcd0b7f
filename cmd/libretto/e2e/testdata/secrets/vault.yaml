tosca_definitions_version: tosca_2_0
metadata:
  presets:
    large: {values: {size: 8, spare_password: Written5b2e8d-in-a-preset}}
imports:
  - profile: org.oasis-open.simple:2.0
  - profile: test.safes
service_template:
  inputs:
    size: {type: integer, default: 2, validation: {$less_or_equal: [$value, 8]}}
    password: {type: string, validation: {$matches: [$value, '^[^!]*$']}}
    spare_password: {type: string, default: Written5b2e8d-as-a-default}
    login: {type: Credential, default: {user: root, token: Written5b2e8d-as-a-token}}
    labels: {type: map, entry_schema: string, default: {}, metadata: {secret: true}}
    phrase: {type: string, default: "", metadata: {secret: true}}
  node_templates:
    server:
      type: Compute
      capabilities: {host: {properties: {num_cpus: {$get_input: size}}}}
    database:
      type: DBMS
      properties: {root_password: {$get_input: password}, port: 5432}
      requirements: [host: server]
      interfaces:
        Standard:
          operations:
            configure:
              inputs:
                address: {$concat: ["db://root:", $get_input: password, "@here"]}
                spare: {$get_input: spare_password}
                phrase: {$get_input: phrase}
    agent:
      type: SoftwareComponent
      properties: {admin_credential: {$get_input: login}}
      requirements: [host: server]
    safe:
      type: test.Safe
      directives: [substitute]
      properties: {content: {$get_input: password}, extras: {$get_input: labels}}
  outputs:
    address: {value: {$concat: ["db://root:", $get_property: [database, root_password], "@here"]}}
    first_word: {value: {$token: [$get_input: password, " ", 0]}}
    receipt: {value: {$get_attribute: [safe, receipt]}}
    account: {value: {$get_property: [agent, admin_credential]}}
