--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply"},{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"other","operation":"Apply","time":"2026-12-25T12:58:09Z"}],"name":"adopted","namespace":"released-spec","resourceVersion":"4746","uid":"2029e7d7-8d44-4f52-861a-c0551f9c46ff"}}
---
apiVersion: v1
data:
  header: '{"target":"spec","repositories":["a13d5dfd483c0411","2e2b5f4b1f6a133b","eeadcf577ce412c7"],"invocation":"75b54c73b1f33f48"}'
  name: kustomize-watch-4335738be317241c
  objects: |
    {"kind":"ConfigMap","namespace":"released-spec","name":"adopted","version":"v1","uid":"2029e7d7-8d44-4f52-861a-c0551f9c46ff","created":false,"file":"adopted.yaml","applied":["4746","b383583d2f13a3e6"]}
    {"kind":"ConfigMap","namespace":"released-spec","name":"one","version":"v1","uid":"41281f27-03a7-4085-a6b5-4e75fdb2d08d","created":true,"file":"one.yaml","applied":["4748","5e3fa4ca1614a7c2"]}
    {"kind":"ConfigMap","namespace":"released-spec","name":"two","version":"v1","uid":"22a28f20-544d-4cc7-8250-96ff14a1548b","created":true,"file":"two.yaml","applied":["4747","73e969382cf86dce"]}
  part: '0'
  version: '1'
kind: ConfigMap
metadata:
  labels:
    kustomize-watch/inventory: 41083806cb7cecca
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
    time: 2026-12-25T12:58:10Z
  name: kustomize-watch-4335738be317241c
  namespace: released-spec
  resourceVersion: '4749'
  uid: ea894ef6-2cad-465e-950f-dc38f34f95f8
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:58:10Z"}],"name":"one","namespace":"released-spec","resourceVersion":"4748","uid":"41281f27-03a7-4085-a6b5-4e75fdb2d08d"}}
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:58:10Z"}],"name":"two","namespace":"released-spec","resourceVersion":"4747","uid":"22a28f20-544d-4cc7-8250-96ff14a1548b"}}
