apiVersion: v1
kind: Namespace
metadata: {name: passed-over}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.org
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1alpha1
      served: true
      storage: false
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          description: A thing for tests.
          required: [spec]
          properties:
            spec:
              type: object
              required: [colour, size]
              properties:
                colour: {type: string, enum: [red, green, "no", "$gold"], description: What it looks like.}
                size: {type: integer, minimum: 1, maximum: 10, default: 3}
                ratio: {type: number, minimum: 0, exclusiveMinimum: true}
                code: {type: string, pattern: "^[A-Z]+$", maxLength: 4}
                port: {x-kubernetes-int-or-string: true}
                memory:
                  x-kubernetes-int-or-string: true
                  pattern: ^[0-9]+([KMGTPE]i)?$
                since: {type: string, format: date-time}
                blob: {type: string, format: byte}
                secretName: {type: string}
                anything: {x-kubernetes-preserve-unknown-fields: true}
                values: {type: object, x-kubernetes-preserve-unknown-fields: true}
                open:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    known: {type: boolean}
                parts:
                  type: array
                  maxItems: 2
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      limits: {type: object, additionalProperties: {type: array, items: {type: integer, enum: [1, 2]}}}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
