# For .github/workflows/ of a Flux repository. It keeps one comment on each pull request up to date.
name: Review Flux
on: pull_request
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: review-${{ github.event.number }}
  cancel-in-progress: true
jobs:
  review:
    runs-on: ubuntu-latest
    env:
      # Where the plugin's releases are published.
      RELEASE: https://github.com/OWNER/REPOSITORY/releases/download/v0.1.0
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install the plugin
        run: curl --fail --silent --show-error --location "$RELEASE/kustomize-watch_linux_amd64.tar.gz" | tar -xz -C "$RUNNER_TEMP"
      - name: Compare with the target branch
        # A difference gives 1 and a failing Kustomization 2. Both are told in the comment.
        run: |
          "$RUNNER_TEMP/kubectl-kustomize_watch" diff --base "origin/$GITHUB_BASE_REF" -o markdown > "$RUNNER_TEMP/comment.md" ||
            test -s "$RUNNER_TEMP/comment.md"
          cat "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Post the comment
        # The token of a fork's pull request cannot write. The job's summary has the same text.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/comment.md"
