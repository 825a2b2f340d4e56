apiVersion: cli.fluxcd.io/v1beta1
kind: Plugin
name: kustomize-watch
description: Apply a kustomize or Flux folder on every save
homepage: "@HOMEPAGE@"
source: "@HOMEPAGE@"
bin: flux-kustomize-watch
versions:
  - version: "@VERSION@"
    platforms:
      - os: "@OS@"
        arch: "@ARCH@"
        url: "@URL@"
        checksum: "sha256:@SHA256@"
        extractPath: "@PROGRAM@"
