tosca_definitions_version: tosca_2_0
imports:
  - profile: libretto.kubernetes:1.34
service_template:
  inputs:
    password: {type: string}
  node_templates:
    secrets:
      type: k8s.Secret
      properties: {stringData: {PASSWORD: {$get_input: password}}}
    settings:
      type: k8s.ConfigMap
      properties: {data: {ADDRESS: {$concat: ["db://", $get_input: password]}}}
    application:
      type: k8s.Deployment
      properties:
        spec:
          template:
            spec:
              containers:
                - name: web
                  image: web
                  args: [$get_input: password]
                  env: [{name: WORD, value: {$get_input: password}}]
