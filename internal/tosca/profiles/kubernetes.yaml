# What all Kubernetes types stand on: the base types, and the relationships that wire objects together.
# The common kinds, in kubernetes-1.34.yaml, are laid over this file. Generated profiles import both.
tosca_definitions_version: tosca_2_0

profile: libretto.kubernetes:1.34

description: The common kinds of Kubernetes 1.34, with relationships that wire them together.

data_types:
  k8s.IntOrString:
    derived_from: string
    description: A whole number or a text, such as "8080", http or 25%. Digits alone are sent as a number.

  k8s.Quantity:
    derived_from: string
    description: An amount as Kubernetes writes it, such as 250m, "2" or 512Mi.
    validation: {$matches: [$value, '^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$']}

  k8s.JSON:
    derived_from: string
    description: A value of any shape, written as JSON. What is not JSON is sent as text.

  k8s.Metadata:
    description: The name and the labels of an object.
    properties:
      name: {type: string, required: false, description: "Left out, each service gets a name of its own."}
      namespace: {type: string, required: false, description: "Left out, it is the namespace that the target gives the team."}
      labels: {type: map, entry_schema: string, required: false}
      annotations: {type: map, entry_schema: string, required: false}

capability_types:
  k8s.Named:
    description: Other objects can refer to it.
  k8s.Pods:
    description: It runs pods.
  k8s.Replicas:
    description: Its number of pods can be changed.
  k8s.Settings:
    description: Its keys can become environment variables.
  k8s.Mountable:
    description: Containers can mount it.
  k8s.Credentials:
    description: It holds a certificate or the password of a registry.
  k8s.Address:
    description: It gives pods a stable address.
  k8s.Identity:
    description: Pods can act as it.
  k8s.Permissions:
    description: It lists what may be done.
  k8s.Scope:
    description: Objects can be put in it.

relationship_types:
  k8s.DependsOn:
    description: The source is applied after the target.

  k8s.ScopedBy:
    description: The source is in the target namespace.

  k8s.References:
    description: The target's name is written into a field of the source.
    properties:
      field: {type: string, description: "The path of the field, such as spec.issuerRef.name or spec.routes.0.service."}

  k8s.Selects:
    description: The source's selector matches the target's pods.

  k8s.Scales:
    description: The source decides how many pods the target has.

  k8s.Reads:
    description: The target's keys are environment variables of the source's containers.
    properties:
      key: {type: string, required: false, description: "The one key to read. Left out, all are read."}
      variable: {type: string, required: false, description: "The variable for that key or, with no key, a prefix for all."}
      container: {type: string, required: false, description: "The one container that reads. Left out, all do."}

  k8s.Mounts:
    description: The target is a folder in the source's containers.
    properties:
      path: {type: string, required: false, description: "Where it is mounted. Left out, under /mnt by the target's name."}
      sub_path: {type: string, required: false, description: The one file or folder of the target to mount.}
      read_only: {type: boolean, required: false}
      container: {type: string, required: false, description: "The one container that mounts it. Left out, all do."}

  k8s.ConnectsTo:
    description: The source's containers find the target's address in the variables NAME_HOST and NAME_PORT.
    properties:
      variable: {type: string, required: false, description: "What stands for NAME. Left out, the target's name in capitals."}
      container: {type: string, required: false, description: "The one container that gets them. Left out, all do."}

  k8s.RunsAs:
    description: The source's pods act as the target account.

  k8s.PullsWith:
    description: The source's images are pulled with the target's credentials.

  k8s.RoutesTo:
    description: The source sends HTTP requests on to the target.
    properties:
      host: {type: string, required: false, description: "The host name to answer to. Left out, any."}
      path: {type: string, default: /, description: The start of the paths to send on.}
      port: {type: k8s.IntOrString, required: false, description: "The target's port, by number or name. Left out, its first."}

  k8s.SecuredBy:
    description: The source serves its hosts with the target's certificate.

  k8s.Grants:
    description: The source grants the target's permissions.

  k8s.GrantsTo:
    description: The source grants permissions to the target account.

node_types:
  k8s.Abstract.Object:
    description: The base of every Kubernetes kind.
    properties:
      metadata: {type: k8s.Metadata, required: false, metadata: {order: 1000}}
    attributes:
      name: {type: string, description: The name that the object got.}
      uid: {type: string, description: The cluster's id for the object.}
      status: {type: map, description: What the cluster reports about the object.}
    capabilities:
      object: k8s.Named
    requirements:
      - dependency: {capability: k8s.Named, relationship: k8s.DependsOn, count_range: [0, UNBOUNDED]}
      - reference: {capability: k8s.Named, relationship: k8s.References, count_range: [0, UNBOUNDED]}

  k8s.Abstract.Namespaced:
    derived_from: k8s.Abstract.Object
    description: The base of the kinds that live in a namespace.
    attributes:
      namespace: {type: string, description: The namespace that the object is in.}
    requirements:
      - namespace: {capability: k8s.Scope, relationship: k8s.ScopedBy, count_range: [0, 1]}

  k8s.Abstract.Workload:
    derived_from: k8s.Abstract.Namespaced
    description: The base of the kinds that run pods.
    capabilities:
      pods: k8s.Pods
    requirements:
      - environment: {capability: k8s.Settings, relationship: k8s.Reads, count_range: [0, UNBOUNDED]}
      - volume: {capability: k8s.Mountable, relationship: k8s.Mounts, count_range: [0, UNBOUNDED]}
      - service: {capability: k8s.Address, relationship: k8s.ConnectsTo, count_range: [0, UNBOUNDED]}
      - account: {capability: k8s.Identity, relationship: k8s.RunsAs, count_range: [0, 1]}
      - pull_secret: {capability: k8s.Credentials, relationship: k8s.PullsWith, count_range: [0, UNBOUNDED]}
