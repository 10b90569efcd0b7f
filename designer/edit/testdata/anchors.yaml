tosca_definitions_version: tosca_2_0
imports:
- profile: org.oasis-open.simple:2.0
dsl_definitions:
    machine: &machine
        type: Compute
data_types:
    Limits:
        properties:
            soft: {type: integer, default: 1, validation: {$greater_than: [$value, 0]}}
            hard: {type: integer, default: 2}
node_types:
    Worker:
        derived_from: SoftwareComponent
        properties:
            queue: {type: string, default: jobs}
            threads:
                type: integer
                description: How many jobs run at once.
                default: 4
                validation: {$less_or_equal: [$value, 64]}
            limits: {type: Limits, default: {soft: 5, hard: 9}}
            tags: {type: list, entry_schema: string, required: false}
service_template:
    node_templates:
        münchen: *machine
        köln:
            <<: *machine
        one:
            type: Worker
            properties: &settings
                queue: &name köln
                threads: 8
            requirements: &placed
            - host: münchen
        two:
            type: Worker
            properties: *settings
            requirements: *placed
        three:
            type: Worker
            properties:
                <<: *settings
                tags: [a, b]
            requirements:
            - host: *name
