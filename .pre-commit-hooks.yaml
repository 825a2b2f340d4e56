# A change to one file can break any cluster, so each hook checks the whole repository, and on every commit:
# pre-commit passes on no deleted files.
- id: kustomize-watch-check
  name: Render every Flux cluster
  language: rust
  entry: kubectl-kustomize_watch check
  pass_filenames: false
  always_run: true
- id: kustomize-watch-check-system
  name: Render every Flux cluster, with the installed plugin
  language: system
  entry: kubectl kustomize-watch check
  pass_filenames: false
  always_run: true
