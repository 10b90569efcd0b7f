tosca_definitions_version: tosca_2_0

metadata:
  template_name: web-on-kubernetes
  template_version: 1.0.0
  display_name: Web application on Kubernetes
  summary: Your container image, run in several copies behind one address.
  category: Applications
  icon: container
  keywords: [web, application, kubernetes, container, docker]
  order: 9
  sections: [Application, Size, Settings]

description: |
  Runs a container image that serves HTTP, in as many copies as you ask for. A
  change replaces the copies one by one, so the application stays up.

  It has an address inside the cluster, and one outside for each domain that you
  name. Its settings reach it as environment variables.

imports:
  - profile: libretto.kubernetes:1.34

service_template:
  inputs:
    image:
      type: string
      default: nginxinc/nginx-unprivileged:stable
      description: The container image, with its tag.
      validation: {$matches: [$value, '^\S+$']}
      metadata: {section: Application}
    port:
      type: integer
      default: 8080
      description: The port on which the image serves HTTP.
      validation: {$and: [$greater_or_equal: [$value, 1], $less_or_equal: [$value, 65535]]}
      metadata: {section: Application}
    domains:
      type: list
      entry_schema:
        type: string
        validation: {$matches: [$value, '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+$']}
      default: []
      description: Names such as shop.example.org, which must point to the cluster.
      metadata: {section: Application}
    copies:
      type: integer
      default: 2
      validation: {$and: [$greater_or_equal: [$value, 1], $less_or_equal: [$value, 20]]}
      metadata: {section: Size}
    memory:
      type: k8s.Quantity
      default: 256Mi
      description: For each copy.
      validation: {$valid_values: [$value, [128Mi, 256Mi, 512Mi, 1Gi, 2Gi]]}
      metadata: {section: Size, choices: {128Mi: 128 MiB, 256Mi: 256 MiB, 512Mi: 512 MiB, 1Gi: 1 GiB, 2Gi: 2 GiB}}
    variables:
      type: map
      key_schema:
        type: string
        validation: {$matches: [$value, '^[A-Za-z_][A-Za-z0-9_]*$']}
      entry_schema: string
      default: {}
      description: Environment variables. Put nothing secret here.
      metadata: {section: Settings}
    secret_key:
      type: string
      default: ""
      description: The application finds it in the variable SECRET_KEY.
      metadata: {section: Settings}

  node_templates:
    settings:
      type: k8s.ConfigMap
      properties:
        data: {$get_input: variables}

    secrets:
      type: k8s.Secret
      properties:
        stringData:
          SECRET_KEY: {$get_input: secret_key}

    application:
      type: k8s.Deployment
      properties:
        spec:
          replicas: {$get_input: copies}
          template:
            spec:
              automountServiceAccountToken: false
              containers:
                - name: web
                  image: {$get_input: image}
                  ports:
                    - {name: http, containerPort: {$get_input: port}}
                  readinessProbe:
                    tcpSocket: {port: http}
                  resources:
                    requests: {cpu: 100m}
                    limits: {memory: {$get_input: memory}}
                  securityContext:
                    allowPrivilegeEscalation: false
      requirements:
        - environment: settings
        - environment: secrets

    address:
      type: k8s.Service
      properties:
        spec:
          ports:
            - {name: http, port: 80, targetPort: http}
      requirements:
        - pods: application

    entrance:
      type: k8s.Ingress
      count: {$length: [$get_input: domains]}
      requirements:
        - backend:
            node: address
            relationship:
              type: k8s.RoutesTo
              properties:
                host: {$get_input: [domains, $node_index]}

  outputs:
    internal_address:
      type: string
      description: Where others in the cluster reach it.
      value: {$concat: ["http://", $get_attribute: [address, host]]}
    public_addresses:
      type: list
      entry_schema: string
      description: Where it answers from outside.
      value: {$get_attribute: [entrance, ALL, url]}
