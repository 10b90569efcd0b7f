# Every relationship of the built-in profile, and most of its kinds.
tosca_definitions_version: tosca_2_0
imports:
  - profile: libretto.kubernetes:1.34
service_template:
  inputs:
    image: {type: string, default: example.org/shop}
    greeting: {type: string, default: hello}
    password: {type: string, default: swordfish}
    migration: {type: string, default: example.org/migrate}
  node_templates:
    settings:
      type: k8s.ConfigMap
      properties:
        data: {GREETING: {$get_input: greeting}}
    keys:
      type: k8s.Secret
      properties:
        stringData: {user: shop, password: {$get_input: password}}
        data: {raw: AAEC}
    uploads:
      type: k8s.PersistentVolumeClaim
      properties:
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    account: {type: k8s.ServiceAccount}
    reader:
      type: k8s.Role
      properties:
        rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]
    binding:
      type: k8s.RoleBinding
      requirements: [role: reader, subject: account]
    db:
      type: k8s.StatefulSet
      properties:
        spec:
          template:
            spec:
              containers: [{name: db, image: example.org/db, ports: [containerPort: 5432]}]
          volumeClaimTemplates:
            - metadata: {name: data}
              spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    db_address:
      type: k8s.Service
      properties:
        spec: {clusterIP: None}
      requirements: [pods: db]
    migrate:
      type: k8s.Job
      properties:
        spec:
          backoffLimit: 0
          template:
            spec:
              containers: [{name: migrate, image: {$get_input: migration}}]
      requirements: [dependency: db]
    web:
      type: k8s.Deployment
      properties:
        spec:
          template:
            spec:
              containers:
                - name: web
                  image: {$get_input: image}
                  args: ["--home=$(HOME)", {$get_input: greeting}, {$concat: [--password=, $get_input: password]}]
                  ports: [{name: http, containerPort: 8080}]
                  env:
                    - {name: MOTTO, value: {$get_input: greeting}}
                    - {name: PASSWORD, value: {$get_input: password}}
                    - {name: URL, value: {$concat: ["db://", $get_input: password, "@", $get_attribute: [db_address, host]]}}
                    - {name: SETTINGS, value: {$get_attribute: [settings, name]}}
                  livenessProbe: {httpGet: {port: "8080"}}
                  resources: {limits: {cpu: "0.5", memory: 128Mi}}
      requirements:
        - environment: settings
        - environment: {node: keys, relationship: {type: k8s.Reads, properties: {key: user, variable: DB_USER}}}
        - volume: {node: uploads, relationship: {type: k8s.Mounts, properties: {path: /uploads}}}
        - volume: keys
        - service: db_address
        - account: account
        - pull_secret: keys
        - dependency: migrate
    address:
      type: k8s.Service
      requirements: [pods: web]
    entrance:
      type: k8s.Ingress
      requirements:
        - backend: {node: address, relationship: {type: k8s.RoutesTo, properties: {host: shop.example.org}}}
        - certificate: keys
    scaler:
      type: k8s.HorizontalPodAutoscaler
      properties:
        spec: {maxReplicas: 4}
      requirements: [scales: web]
    budget:
      type: k8s.PodDisruptionBudget
      properties:
        spec: {maxUnavailable: 25%}
      requirements: [pods: web]
    fence:
      type: k8s.NetworkPolicy
      requirements: [pods: db]
    nightly:
      type: k8s.CronJob
      properties:
        spec:
          schedule: 0 3 * * *
          jobTemplate: {spec: {template: {spec: {containers: [{name: report, image: example.org/report}]}}}}
      requirements: [environment: settings]
  outputs:
    url: {type: string, value: {$get_attribute: [entrance, url]}}
