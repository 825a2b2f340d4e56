--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply"},{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"other","operation":"Apply","time":"2026-12-25T12:57:51Z"}],"name":"adopted","namespace":"released-history","resourceVersion":"4452","uid":"8ff4dacd-040e-4bae-a6dc-4488e899a082"}}
---
apiVersion: v1
data:
  header: '{"target":"history","repositories":["1164f576a03f25fd","20e1aaeb4c0f49db"],"invocation":"53d384bc0f4b971a"}'
  name: kustomize-watch-cc84f567c9b000ed
  objects: |
    {"kind":"ConfigMap","namespace":"released-history","name":"adopted","version":"v1","uid":"8ff4dacd-040e-4bae-a6dc-4488e899a082","created":false,"file":"adopted.yaml","applied":["4452","3393d1639c2467c1"]}
    {"kind":"ConfigMap","namespace":"released-history","name":"one","version":"v1","uid":"98c7a1d4-8eeb-4202-a9b2-52e691385a14","created":true,"file":"one.yaml","applied":["4453","2c31e38f8887116c"]}
    {"kind":"ConfigMap","namespace":"released-history","name":"two","version":"v1","uid":"ae2ff4b2-ee6f-491d-9a22-f9f3a7c80447","created":true,"file":"two.yaml","applied":["4454","e52478d220acace0"]}
  part: '0'
  version: '1'
kind: ConfigMap
metadata:
  labels:
    kustomize-watch/inventory: e4a41a092dbe4751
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
    time: 2026-12-25T12:57:51Z
  name: kustomize-watch-cc84f567c9b000ed
  namespace: released-history
  resourceVersion: '4455'
  uid: d3219e68-13a4-424e-a1ff-187df5aa9cfc
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:57:51Z"}],"name":"one","namespace":"released-history","resourceVersion":"4453","uid":"98c7a1d4-8eeb-4202-a9b2-52e691385a14"}}
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:57:51Z"}],"name":"two","namespace":"released-history","resourceVersion":"4454","uid":"ae2ff4b2-ee6f-491d-9a22-f9f3a7c80447"}}
