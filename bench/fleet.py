"""fleet.py DIR CLUSTERS APPS [NAMESPACE]: write a Flux repository with many clusters for benchmarks.

Each cluster in DIR/clusters has its own variables, and a Kustomization for each of the apps, which all
clusters share. An app is a Deployment and a generated ConfigMap. DIR must be new.
"""

import sys
from pathlib import Path

import workload
from measure import run

APP = {
    "app.conf": workload.APP["app.conf"],
    "deployment.yaml": workload.APP["deployment.yaml"],
    "kustomization.yaml": """\
resources:
  - deployment.yaml
configMapGenerator:
  - name: @APP@-config
    files:
      - app.conf
""",
}

CLUSTER = {
    "flux-system/gotk-sync.yaml": """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: flux-system
  namespace: @NAMESPACE@
spec:
  interval: 10m
  path: ./clusters/@CLUSTER@
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
""",
    "variables.yaml": """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: variables
  namespace: @NAMESPACE@
data:
  CLUSTER_NAME: @CLUSTER@
""",
}

KUSTOMIZATION = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: @APP@
  namespace: @NAMESPACE@
spec:
  interval: 10m
  path: ./apps/base/@APP@
  prune: true
  targetNamespace: @NAMESPACE@
  sourceRef:
    kind: GitRepository
    name: flux-system
  postBuild:
    substituteFrom:
      - kind: ConfigMap
        name: variables
"""


def make(root: Path, clusters: int, count: int, namespace: str = "flux-system") -> Path:
    root.mkdir(parents=True)
    run(["git", "init", "--quiet", root])
    apps = [f"app{n}" for n in range(count)]
    for app in apps:
        workload.write(root / "apps/base" / app, APP, APP=app)
    for cluster in (f"site{n}" for n in range(clusters)):
        folder = root / "clusters" / cluster
        workload.write(folder, CLUSTER, CLUSTER=cluster, NAMESPACE=namespace)
        for app in apps:
            workload.write(folder, {f"{app}.yaml": KUSTOMIZATION}, APP=app, NAMESPACE=namespace)
    return root


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5) or not (sys.argv[2] + sys.argv[3]).isdecimal():
        sys.exit(__doc__)
    make(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), *sys.argv[4:])
