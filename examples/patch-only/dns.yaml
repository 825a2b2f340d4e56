# Sets one field of a Deployment that the distribution owns. `delete` puts the old value back.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coredns
  annotations:
    kustomize-watch/patch-only: "true"
spec:
  replicas: 5
