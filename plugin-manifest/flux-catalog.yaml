apiVersion: cli.fluxcd.io/v1beta1
kind: PluginCatalog
plugins:
  - name: kustomize-watch
    description: Apply a kustomize or Flux folder on every save
    homepage: "@HOMEPAGE@"
    source: "@HOMEPAGE@"
    license: Apache-2.0
