---
apiVersion: v1
data:
  header: '{"target":"","repositories":["94c71c034b6846d9","c3845ad10d5becde","b8f3bd16d780d2ef"],"invocation":"4cfde6b81727a25b","watcher":{"user":"alice","host":"laptop.example","pid":7067,"since":"2026-12-25T12:58:34Z"}}'
  name: kustomize-watch-660af05609b24311
  objects: |
    {"kind":"ConfigMap","namespace":"released-killed-watch","name":"one","version":"v1","uid":"1f9f93d0-6d6c-48dc-ab07-431232cdc89d","created":true,"file":"one.yaml","applied":["5358","91963f2e58d58ccd"]}
  part: '0'
  version: '1'
kind: ConfigMap
metadata:
  labels:
    kustomize-watch/inventory: 610b9dc18538ff15
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:header: {}
        f:name: {}
        f:objects: {}
        f:part: {}
        f:version: {}
      f:metadata:
        f:labels:
          .: {}
          f:kustomize-watch/inventory: {}
    manager: kustomize-watch-inventory
    operation: Update
    time: 2026-12-25T12:58:35Z
  name: kustomize-watch-660af05609b24311
  namespace: released-killed-watch
  resourceVersion: '5360'
  uid: 844811aa-be8c-4bba-9a17-704859b601fc
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:58:35Z"}],"name":"one","namespace":"released-killed-watch","resourceVersion":"5358","uid":"1f9f93d0-6d6c-48dc-ab07-431232cdc89d"}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  annotations:
    kustomize-watch/hold-cd298baf507da250: '{"version":1,"by":{"user":"alice","host":"laptop.example","pid":7067,"since":"2026-12-25T12:58:34Z"},"place":"708be9c681316731","repositories":["94c71c034b6846d9","c3845ad10d5becde","b8f3bd16d780d2ef"]}'
    kustomize.toolkit.fluxcd.io/reconcile: disabled
  managedFields:
  - apiVersion: kustomize.toolkit.fluxcd.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:interval: {}
        f:path: {}
        f:prune: {}
        f:sourceRef:
          f:kind: {}
          f:name: {}
    manager: kustomize-controller
    operation: Apply
    time: 2026-12-25T12:58:34Z
  - apiVersion: kustomize.toolkit.fluxcd.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:kustomize-watch/hold-cd298baf507da250: {}
          f:kustomize.toolkit.fluxcd.io/reconcile: {}
      f:spec:
        f:suspend: {}
    manager: kustomize-watch-hold-cd298baf507da250
    operation: Apply
    time: 2026-12-25T12:58:35Z
  name: app
  namespace: released-killed-watch
  resourceVersion: '5351'
  uid: 00ca552b-ec27-4050-831e-4302162d2c98
spec:
  force: false
  interval: 1h
  path: ./
  prune: true
  sourceRef:
    kind: GitRepository
    name: repo
  suspend: true
