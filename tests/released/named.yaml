--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply"},{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"other","operation":"Apply","time":"2026-12-25T12:58:16Z"}],"name":"adopted","namespace":"released-named","resourceVersion":"4981","uid":"88283352-b00e-4758-b507-48d7fca3bc25"}}
---
apiVersion: v1
data:
  header: '{"target":"released-site","repositories":["d6a7cd2a7371b1a1"],"invocation":"7c12cda57e468a9c"}'
  name: kustomize-watch-ea293223fd004d61
  objects: |
    {"kind":"ConfigMap","namespace":"released-named","name":"adopted","version":"v1","uid":"88283352-b00e-4758-b507-48d7fca3bc25","created":false,"file":"adopted.yaml","applied":["4981","d52b29e9ca1de14a"]}
    {"kind":"ConfigMap","namespace":"released-named","name":"one","version":"v1","uid":"f7f08fe5-83ed-402d-805a-ed6c4fdf1bfc","created":true,"file":"one.yaml","applied":["4980","8b8af34f796fc980"]}
    {"kind":"ConfigMap","namespace":"released-named","name":"two","version":"v1","uid":"92d8505c-3120-441e-aa5d-9c1bee3e58c5","created":true,"file":"two.yaml","applied":["4982","d4b519e79fb20d74"]}
  part: '0'
  version: '1'
kind: ConfigMap
metadata:
  labels:
    kustomize-watch/inventory: a87b2a92fa146b5e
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
    time: 2026-12-25T12:58:17Z
  name: kustomize-watch-ea293223fd004d61
  namespace: released-named
  resourceVersion: '4983'
  uid: b404ba44-bd2b-45cb-b951-b06421b9bd87
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:58:17Z"}],"name":"one","namespace":"released-named","resourceVersion":"4980","uid":"f7f08fe5-83ed-402d-805a-ed6c4fdf1bfc"}}
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:58:17Z"}],"name":"two","namespace":"released-named","resourceVersion":"4982","uid":"92d8505c-3120-441e-aa5d-9c1bee3e58c5"}}
