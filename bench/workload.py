"""workload.py DIR APPS [NAMESPACE]: write a deterministic Flux repository for benchmarks.

DIR/overlay renders to 5 * APPS + 1 objects. DIR/flux.yaml is its Flux Kustomization, and
DIR/cluster-vars.yaml the ConfigMap it substitutes from: every app's generated ConfigMap uses
${CLUSTER_NAME}, and only app0's uses ${APP0_GREETING}. No Pods are made. DIR must be new.
"""

import sys
from pathlib import Path

# In an app's files, @APP@ is its name and @GREETING@ the value of its GREETING setting.
APP = {
    "kustomization.yaml": """\
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - serviceaccount.yaml
  - ingress.yaml
configMapGenerator:
  - name: @APP@-config
    files:
      - app.conf
    literals:
      - CLUSTER=${CLUSTER_NAME}
      - LOG_LEVEL=${LOG_LEVEL:=info}
      - GREETING=@GREETING@
""",
    "app.conf": """\
[server]
name = @APP@
listen = 0.0.0.0:8080
public_url = https://@APP@.example.com

[database]
host = postgres.${CLUSTER_NAME}.example.com
pool_size = 10
""",
    "deployment.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: @APP@
  labels:
    app.kubernetes.io/name: @APP@
    tier: web
spec:
  replicas: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: @APP@
  template:
    metadata:
      labels:
        app.kubernetes.io/name: @APP@
    spec:
      serviceAccountName: @APP@
      containers:
        - name: app
          image: registry.example.com/web:1.0.0
          ports:
            - name: http
              containerPort: 8080
          envFrom:
            - configMapRef:
                name: @APP@-config
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
          volumeMounts:
            - name: config
              mountPath: /etc/app
      volumes:
        - name: config
          configMap:
            name: @APP@-config
""",
    "service.yaml": """\
apiVersion: v1
kind: Service
metadata:
  name: @APP@
spec:
  selector:
    app.kubernetes.io/name: @APP@
  ports:
    - name: http
      port: 80
      targetPort: http
""",
    "serviceaccount.yaml": """\
apiVersion: v1
kind: ServiceAccount
metadata:
  name: @APP@
""",
    "ingress.yaml": """\
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: @APP@
spec:
  rules:
    - host: @APP@.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: @APP@
                port:
                  name: http
""",
}

# @RESOURCES@ is the list of the apps' folders.
SHARED = {
    "components/hardening/kustomization.yaml": """\
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      kind: Deployment
    patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: any
      spec:
        template:
          spec:
            securityContext:
              runAsNonRoot: true
""",
    "overlay/kustomization.yaml": """\
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: @NAMESPACE@
resources:
  - namespace.yaml
@RESOURCES@
components:
  - ../components/hardening
labels:
  - pairs:
      environment: bench
    includeTemplates: true
images:
  - name: registry.example.com/web
    newTag: 1.2.3
patches:
  - path: resources-patch.yaml
    target:
      kind: Deployment
      labelSelector: tier=web
  - target:
      kind: Ingress
    patch: |-
      - op: add
        path: /spec/ingressClassName
        value: internal
""",
    "overlay/namespace.yaml": """\
apiVersion: v1
kind: Namespace
metadata:
  name: @NAMESPACE@
""",
    "overlay/resources-patch.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: app
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
""",
    "flux.yaml": """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: bench
  namespace: @NAMESPACE@
spec:
  interval: 10m
  path: ./overlay
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  postBuild:
    substituteFrom:
      - kind: ConfigMap
        name: cluster-vars
""",
    "cluster-vars.yaml": """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-vars
  namespace: @NAMESPACE@
data:
  CLUSTER_NAME: dev
  APP0_GREETING: hello
""",
}


def write(folder: Path, files: dict[str, str], **values: str) -> None:
    for name, text in files.items():
        for key, value in values.items():
            text = text.replace(f"@{key}@", value)
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def make(root: Path, count: int, namespace: str = "bench") -> Path:
    root.mkdir(parents=True)
    apps = [f"app{n}" for n in range(count)]
    for app in apps:
        write(root / "apps/base" / app, APP, APP=app, GREETING="${APP0_GREETING}" if app == "app0" else "hello")
    write(root, SHARED, RESOURCES="\n".join(f"  - ../apps/base/{app}" for app in apps), NAMESPACE=namespace)
    return root


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or not sys.argv[2].isdecimal():
        sys.exit(__doc__)
    make(Path(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:])
