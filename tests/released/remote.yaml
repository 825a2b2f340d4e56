--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply"},{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"other","operation":"Apply","time":"2026-12-25T12:57:49Z"}],"name":"adopted","namespace":"released-remote","resourceVersion":"4434","uid":"898d8d3b-1b0c-47f2-ae5a-3727dbf10f17"}}
---
apiVersion: v1
data:
  header: '{"target":"apps/remote","repositories":["1877f082bf756007","41ebd1312b2c1ed0","9ff3ee2127e4d269"],"invocation":"5051f6393794e414"}'
  name: kustomize-watch-c20b29b7f4cb541f
  objects: |
    {"kind":"ConfigMap","namespace":"released-remote","name":"adopted","version":"v1","uid":"898d8d3b-1b0c-47f2-ae5a-3727dbf10f17","created":false,"file":"adopted.yaml","applied":["4434","866fe81e18d0423f"]}
    {"kind":"ConfigMap","namespace":"released-remote","name":"one","version":"v1","uid":"ff5f539e-ee5b-4c8c-8e1a-7c5923efb35e","created":true,"file":"one.yaml","applied":["4436","e29f1664bc27465c"]}
    {"kind":"ConfigMap","namespace":"released-remote","name":"two","version":"v1","uid":"31b32e7a-2197-4160-a437-5ba03ec9c24a","created":true,"file":"two.yaml","applied":["4435","ad6e638b587200b3"]}
  part: '0'
  version: '1'
kind: ConfigMap
metadata:
  labels:
    kustomize-watch/inventory: b2f7e95af68684af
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
    time: 2026-12-25T12:57:50Z
  name: kustomize-watch-c20b29b7f4cb541f
  namespace: released-remote
  resourceVersion: '4437'
  uid: 14decd39-a051-48ac-a0e9-6b1a8bdd0ab1
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:57:50Z"}],"name":"one","namespace":"released-remote","resourceVersion":"4436","uid":"ff5f539e-ee5b-4c8c-8e1a-7c5923efb35e"}}
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:57:50Z"}],"name":"two","namespace":"released-remote","resourceVersion":"4435","uid":"31b32e7a-2197-4160-a437-5ba03ec9c24a"}}
