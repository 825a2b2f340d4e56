name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  archive:
    strategy:
      matrix:
        include:
          - {os: linux, arch: amd64, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {os: linux, arch: arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {os: darwin, arch: amd64, runner: macos-15, target: x86_64-apple-darwin}
          - {os: darwin, arch: arm64, runner: macos-15, target: aarch64-apple-darwin}
          - {os: windows, arch: amd64, runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe}
          - {os: windows, arch: arm64, runner: windows-11-arm, target: aarch64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PLATFORM_OS: ${{ matrix.os }}
      PLATFORM_ARCH: ${{ matrix.arch }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the crate's version
        run: grep -qF "version = \"${GITHUB_REF_NAME#v}\"" <(head -5 Cargo.toml)
      - if: matrix.os == 'linux'
        run: |
          sudo apt-get update && sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          cargo +stable build --locked --release --target "$TARGET"
          scripts/package archive dist "$PLATFORM_OS" "$PLATFORM_ARCH" "target/$TARGET/release/kubectl-kustomize_watch$SUFFIX"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
  publish:
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          home=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          scripts/package manifests dist "$home/releases/download/$GITHUB_REF_NAME" "$home"
          gh release create "$GITHUB_REF_NAME" dist/*.tar.gz dist/*.yaml --generate-notes --verify-tag
      # A release has no folders, so the catalog is a release of its own, whose address never changes.
      - name: Publish the Flux plugin catalog
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view flux-catalog >/dev/null 2>&1 ||
            gh release create flux-catalog --latest=false --target "$GITHUB_SHA" --title "Flux plugin catalog" \
              --notes "FLUXCD_PLUGIN_CATALOG=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/flux-catalog/"
          gh release upload flux-catalog dist/flux-catalog/* --clobber
