--- {"apiVersion":"v1","data":{"a":"old"},"kind":"ConfigMap","metadata":{"managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","fieldsV1":{"f:data":{"f:a":{}}},"manager":"kubectl-kustomize-watch","operation":"Apply","time":"2026-12-25T12:58:14Z"}],"name":"config-9gt7d6tft6","namespace":"released-generated","resourceVersion":"4821","uid":"1f2ec615-10a9-45a2-8c1e-8f3f9860e928"}}
---
apiVersion: v1
data:
  header: '{"target":"generated","repositories":["75997ff72268370f","e0b1a5467e75b43a","244454cf8e08eccc"],"invocation":"9aeaf5bca2bdd85d"}'
  name: kustomize-watch-253efe4255c6ebce
  objects: |
    {"kind":"ConfigMap","namespace":"released-generated","name":"config-9gt7d6tft6","version":"v1","uid":"1f2ec615-10a9-45a2-8c1e-8f3f9860e928","created":true,"generated":["config",1798203494484],"file":"kustomization.yaml","applied":["4821","b59dc6868e64d205"]}
  part: '0'
  version: '1'
kind: ConfigMap
metadata:
  labels:
    kustomize-watch/inventory: 45eff2876743fda9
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
    time: 2026-12-25T12:58:14Z
  name: kustomize-watch-253efe4255c6ebce
  namespace: released-generated
  resourceVersion: '4824'
  uid: 7bcef03c-afb3-4db5-a1ef-725dc0c4762c
