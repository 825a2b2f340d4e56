---
apiVersion: v1
data:
  header: '{"target":"","repositories":["e11dfb127dd24398","51418f30d0560c60","59e86e242c5b7b82"],"invocation":"9eb049edfe0e6aba","hasPatches":true}'
  name: kustomize-watch-a1e2acf563a0a7cf
  objects: ''
  part: '0'
  version: '1'
kind: ConfigMap
metadata:
  labels:
    kustomize-watch/inventory: bfd583cc58966149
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
    time: 2026-12-25T12:58:40Z
  name: kustomize-watch-a1e2acf563a0a7cf
  namespace: released-patch
  resourceVersion: '5479'
  uid: 5ec6035a-b4dd-4a12-b261-4fa4b65b0d4b
---
apiVersion: v1
kind: Secret
metadata:
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:patches: {}
        f:version: {}
    manager: kustomize-watch-inventory
    operation: Apply
    time: 2026-12-25T12:58:40Z
  name: kustomize-watch-a1e2acf563a0a7cf-patches
  namespace: released-patch
  resourceVersion: '5480'
  uid: 463be89c-1607-40e2-9b97-e9f592e3f30f
stringData:
  patches: '[[{"group":"apps","kind":"Deployment","namespace":"released-patch","name":"coredns"},{"version":"v1","file":"dns.yaml","uid":"752ec56f-545f-4d81-824d-98d356cd35ba","fields":[{"field":["f:spec","f:minReadySeconds"],"before":{"absentFrom":2},"owners":[]},{"field":["f:spec","f:replicas"],"before":{"value":3},"owners":[{"apiVersion":"apps/v1","fieldsType":"FieldsV1","manager":"distribution","operation":"Apply","time":"2026-12-25T12:58:40Z"}]},{"field":["f:spec","f:template","f:spec","f:containers","k:{\"name\":\"main\"}","."],"before":{"value":null},"owners":[{"apiVersion":"apps/v1","fieldsType":"FieldsV1","manager":"distribution","operation":"Apply","time":"2026-12-25T12:58:40Z"}]},{"field":["f:spec","f:template","f:spec","f:containers","k:{\"name\":\"main\"}","f:image"],"before":{"value":"web:1"},"owners":[{"apiVersion":"apps/v1","fieldsType":"FieldsV1","manager":"distribution","operation":"Apply","time":"2026-12-25T12:58:40Z"}]},{"field":["f:spec","f:template","f:spec","f:containers","k:{\"name\":\"main\"}","f:name"],"before":{"value":"main"},"owners":[{"apiVersion":"apps/v1","fieldsType":"FieldsV1","manager":"distribution","operation":"Apply","time":"2026-12-25T12:58:40Z"}]}]}]]'
  version: '1'
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: '2'
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              f:app: {}
          f:spec:
            f:containers:
              k:{"name":"main"}:
                .: {}
                f:envFrom: {}
                f:name: {}
    manager: distribution
    operation: Apply
    time: 2026-12-25T12:58:40Z
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:minReadySeconds: {}
        f:replicas: {}
        f:template:
          f:spec:
            f:containers:
              k:{"name":"main"}:
                .: {}
                f:image: {}
                f:name: {}
    manager: kustomize-watch-a1e2acf563a0a7cf-patch
    operation: Apply
    time: 2026-12-25T12:58:40Z
  name: coredns
  namespace: released-patch
  resourceVersion: '5516'
  uid: 752ec56f-545f-4d81-824d-98d356cd35ba
spec:
  minReadySeconds: 7
  progressDeadlineSeconds: 600
  replicas: 5
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: coredns
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: coredns
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: none
        image: patched:2
        imagePullPolicy: IfNotPresent
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
