resources:
  - dns.yaml
