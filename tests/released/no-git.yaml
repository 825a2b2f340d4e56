--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply"},{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"other","operation":"Apply","time":"2026-12-25T12:57:46Z"}],"name":"adopted","namespace":"released-no-git","resourceVersion":"4353","uid":"d372a5ec-5e09-46c0-b1b6-76aa22d6f80a"}}
---
apiVersion: v1
data:
  header: '{"target":"no-git","repositories":["DIGEST_OF_CHECKOUT"],"invocation":"DIGEST_OF_INVOCATION"}'
  name: kustomize-watch-DIGEST_OF_NAME
  objects: |
    {"kind":"ConfigMap","namespace":"released-no-git","name":"adopted","version":"v1","uid":"d372a5ec-5e09-46c0-b1b6-76aa22d6f80a","created":false,"file":"adopted.yaml","applied":["4353","45893dd28e9a1f22"]}
    {"kind":"ConfigMap","namespace":"released-no-git","name":"one","version":"v1","uid":"b058a693-8a92-4ccd-a4d5-2f13965afc11","created":true,"file":"one.yaml","applied":["4354","67bd1d1b70958726"]}
    {"kind":"ConfigMap","namespace":"released-no-git","name":"two","version":"v1","uid":"ec1b7bdd-210e-4122-bc6d-0ff735c588e1","created":true,"file":"two.yaml","applied":["4355","8e7a0682d699e6e0"]}
  part: '0'
  version: '1'
kind: ConfigMap
metadata:
  labels:
    kustomize-watch/inventory: ead28273c4b14b80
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
    time: 2026-12-25T12:57:47Z
  name: kustomize-watch-DIGEST_OF_NAME
  namespace: released-no-git
  resourceVersion: '4358'
  uid: 55f5953b-7bee-4dd6-9305-95b815c6002e
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:57:47Z"}],"name":"one","namespace":"released-no-git","resourceVersion":"4354","uid":"b058a693-8a92-4ccd-a4d5-2f13965afc11"}}
--- {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:57:47Z"}],"name":"two","namespace":"released-no-git","resourceVersion":"4355","uid":"ec1b7bdd-210e-4122-bc6d-0ff735c588e1"}}
