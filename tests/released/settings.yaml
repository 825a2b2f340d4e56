version: 1
trustedClusters:
- context: prod
  server: https://prod.invalid:6443
