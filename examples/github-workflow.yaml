# For .github/workflows/ of a Flux repository. It needs no secret and no cluster.
name: Check Flux
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      # Where the plugin's releases are published.
      RELEASE: https://github.com/OWNER/REPOSITORY/releases/download/v0.1.0
    steps:
      - uses: actions/checkout@v4
      - name: Install the plugin
        run: curl --fail --silent --show-error --location "$RELEASE/kustomize-watch_linux_amd64.tar.gz" | tar -xz -C "$RUNNER_TEMP"
      - name: Render every cluster
        run: '"$RUNNER_TEMP/kubectl-kustomize_watch" check -o github'
