--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply"},{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"other","operation":"Apply","time":"2026-12-25T12:57:43Z"}],"name":"adopted","namespace":"released-shallow","resourceVersion":"4341","uid":"a0433a21-a9fd-418f-ab31-0335ddc092f6"}}
---
apiVersion: v1
data:
  header: '{"target":"apps/shallow","repositories":["a731ba9fb0c6d283","616ab9172bb56e6c","597402ff0bbef653"],"invocation":"239a57cc68034167"}'
  name: kustomize-watch-331cf82750fc8a29
  objects: |
    {"kind":"ConfigMap","namespace":"released-shallow","name":"adopted","version":"v1","uid":"a0433a21-a9fd-418f-ab31-0335ddc092f6","created":false,"file":"adopted.yaml","applied":["4341","31551fa6dae4ef34"]}
    {"kind":"ConfigMap","namespace":"released-shallow","name":"one","version":"v1","uid":"6c77de52-c6c1-475d-b811-5f6c1491f799","created":true,"file":"one.yaml","applied":["4343","696cc4d340cc76ff"]}
    {"kind":"ConfigMap","namespace":"released-shallow","name":"two","version":"v1","uid":"3068926b-cc2b-4eaa-9faa-857eefc2cd56","created":true,"file":"two.yaml","applied":["4342","edce0fc45d6d8365"]}
  part: '0'
  version: '1'
kind: ConfigMap
metadata:
  labels:
    kustomize-watch/inventory: 70502ade434a52e5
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
    time: 2026-12-25T12:57:44Z
  name: kustomize-watch-331cf82750fc8a29
  namespace: released-shallow
  resourceVersion: '4344'
  uid: 82fc1f1d-5a4b-4221-80a7-f6af2b77071a
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:57:44Z"}],"name":"one","namespace":"released-shallow","resourceVersion":"4343","uid":"6c77de52-c6c1-475d-b811-5f6c1491f799"}}
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:57:44Z"}],"name":"two","namespace":"released-shallow","resourceVersion":"4342","uid":"3068926b-cc2b-4eaa-9faa-857eefc2cd56"}}
