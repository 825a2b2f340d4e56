apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: kustomize-watch
spec:
  version: "v@VERSION@"
  homepage: "@HOMEPAGE@"
  shortDescription: Apply a kustomize or Flux folder on every save
  description: |
    Watches a folder, renders it as Flux would, and applies what changed.
    Generated ConfigMaps and Secrets are named after their content once
    variables are substituted, so a changed variable rolls the workloads.
  caveats: |
    For completion, and to use it as a Flux plugin too, run:
      kubectl kustomize-watch link
  platforms:
    - selector:
        matchLabels:
          os: "@OS@"
          arch: "@ARCH@"
      uri: "@URL@"
      sha256: "@SHA256@"
      bin: "@PROGRAM@"
