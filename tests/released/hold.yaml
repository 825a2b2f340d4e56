---
apiVersion: v1
data:
  header: '{"target":"","repositories":["379e45f6a98951fc","a899f4a1bed09270","073d051cbce96ef6"],"invocation":"744028af01d6ab7b"}'
  name: kustomize-watch-3fa44cea5a7582f3
  objects: |
    {"kind":"ConfigMap","namespace":"released-hold","name":"one","version":"v1","uid":"63e241fb-03f3-460e-a5a8-7ff918e9ec0d","created":true,"file":"one.yaml","applied":["5530","bc893f288daebb00"]}
  part: '0'
  version: '1'
kind: ConfigMap
metadata:
  labels:
    kustomize-watch/inventory: 2498e186de0660d9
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
    time: 2026-12-25T12:58:44Z
  name: kustomize-watch-3fa44cea5a7582f3
  namespace: released-hold
  resourceVersion: '5531'
  uid: fe1bdc11-f956-4642-aa71-467792b9b8f2
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:58:44Z"}],"name":"one","namespace":"released-hold","resourceVersion":"5530","uid":"63e241fb-03f3-460e-a5a8-7ff918e9ec0d"}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  annotations:
    kustomize-watch/hold-f2081d185bccd871: '{"version":1,"by":{"user":"alice","host":"laptop.example","pid":7447,"since":"2026-12-25T12:58:44Z"},"place":"708be9c681316731","repositories":["379e45f6a98951fc","a899f4a1bed09270","073d051cbce96ef6"]}'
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
    time: 2026-12-25T12:58:43Z
  - apiVersion: kustomize.toolkit.fluxcd.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:kustomize-watch/hold-f2081d185bccd871: {}
          f:kustomize.toolkit.fluxcd.io/reconcile: {}
      f:spec:
        f:suspend: {}
    manager: kustomize-watch-hold-f2081d185bccd871
    operation: Apply
    time: 2026-12-25T12:58:44Z
  name: app
  namespace: released-hold
  resourceVersion: '5527'
  uid: 755b4adf-cbec-48bc-b6ca-b771f1d677c7
spec:
  force: false
  interval: 1h
  path: ./
  prune: true
  sourceRef:
    kind: GitRepository
    name: repo
  suspend: true
