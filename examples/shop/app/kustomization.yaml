apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
labels:
  - pairs:
      app: web
    includeSelectors: true
resources:
  - namespace.yaml
  - web.yaml
configMapGenerator:
  - name: web-config
    files:
      - site.conf
    literals:
      - LOG_LEVEL=${LOG_LEVEL}
