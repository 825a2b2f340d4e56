"""The time from a save to the Deployment's change at the API server."""

import json
import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import fleet
import workload
from measure import background, run, take_turns
from server import Server

TILTFILE = """\
allow_k8s_contexts("local")
update_settings(max_parallel_updates=8)
k8s_yaml(kustomize("overlay"))
"""


class Loop:
    """A workload in a namespace of its own, which a tool is watching."""

    def __init__(self, server: Server, scratch: Path, namespace: str, apps: int, is_tree: bool = False) -> None:
        """In a tree, each app has a Kustomization of its own."""
        self.server, self.namespace, self.apps = server, namespace, apps
        self.root = scratch / namespace
        self.arguments = ["-r", "clusters/site0"] if is_tree else ["--kustomization-file", "flux.yaml", "overlay"]
        self.deployments = f"/apis/apps/v1/namespaces/{namespace}/deployments"
        self.config_maps = f"/api/v1/namespaces/{namespace}/configmaps"
        self.edits = 0
        if is_tree:
            fleet.make(self.root, 1, apps, namespace)
            run(["kubectl", "create", "namespace", namespace])
        else:
            workload.make(self.root, apps, namespace)
            run(["kubectl", "apply", "-f", self.root / "overlay/namespace.yaml", "-f", self.root / "cluster-vars.yaml"])

    def apply_by(self, program: str) -> list[str]:
        """The command, for any program of ours or for `kubectl`. All of them make the same objects."""
        spec, overlay = self.root / "inline.yaml", str(self.root / "overlay")
        # Without a cluster of its own, flux takes variables only from the spec itself.
        inline = "    substitute: {CLUSTER_NAME: dev, APP0_GREETING: hello}\n"
        spec.write_text((self.root / "flux.yaml").read_text() + inline)
        if program != "kubectl":
            return [program, "apply", "--no-rehash", "--kustomization-file", str(spec), overlay]
        flux = f'flux build kustomization bench -n {self.namespace} --dry-run --kustomization-file "$0" --path "$1"'
        return ["sh", "-c", f"{flux} | kubectl apply --server-side -f -", str(spec), overlay]

    @contextmanager
    def watched_by(self, program: str, settle: float) -> Iterator[int]:
        words = [program, *self.arguments]
        if program == "tilt":
            (self.root / "Tiltfile").write_text(TILTFILE)
            words = ["tilt", "up", "--stream", "--port", "0", "--host", "127.0.0.1"]
        home = str(self.root.parent / "tilt")
        env = {"TILT_DISABLE_ANALYTICS": "1", "TILT_DEV_DIR": home, "XDG_DATA_HOME": home, "XDG_STATE_HOME": home}
        with background(words, self.root, env) as process:
            deadline = time.monotonic() + 300
            while len(self.server.get(self.deployments)["items"]) < self.apps:
                if time.monotonic() > deadline:
                    raise TimeoutError(self.root.with_suffix(".log").read_text())
                time.sleep(0.5)
            time.sleep(settle)
            yield process

    def edit(self, of_variable: bool) -> float:
        self.edits += 1
        word = f"edit{self.edits}"
        first_app = f"{self.deployments}?fieldSelector=metadata.name=app0"
        listed = self.server.get(first_app)
        before = listed["items"][0]["metadata"]
        # The object's own version can be too old to watch from.
        watch = f"{first_app}&watch=1&resourceVersion={listed['metadata']['resourceVersion']}"
        with self.server.request("GET", watch) as events:
            time.sleep(0.05)
            if of_variable:
                # The clock starts when the server has taken the change.
                with self.server.request(
                    "PATCH", f"{self.config_maps}/cluster-vars", {"data": {"APP0_GREETING": word}}
                ):
                    started = time.perf_counter()
            else:
                started = time.perf_counter()
                with (self.root / "apps/base/app0/app.conf").open("a") as file:
                    file.write(f"{word} = 1\n")
            changes = (json.loads(line)["object"] for line in events)
            now = next(change for change in changes if change["metadata"]["generation"] > before["generation"])
            seconds = time.perf_counter() - started
        name = now["spec"]["template"]["spec"]["volumes"][0]["configMap"]["name"]
        while word not in json.dumps(self.server.get(f"{self.config_maps}/{name}")):
            if time.perf_counter() - started > 60:
                raise TimeoutError(f"{name} does not have the edit")
        return seconds

    def edit_after(self, pause: float, of_variable: bool) -> float:
        time.sleep(pause)
        return self.edit(of_variable)

    def requests_of_save(self, changes_object: bool, beside: Sequence["Loop"]) -> int:
        """The requests of the watches `beside` this one are not counted."""
        # Pruning looks around 3 s after a change.
        time.sleep(5)
        before = len(self.server.requests())
        if changes_object:
            self.edit(of_variable=False)
        else:
            with (self.root / "apps/base/app0/service.yaml").open("a") as file:
                file.write("# a comment\n")
        time.sleep(1 if changes_object else 4)
        others = [f"/namespaces/{loop.namespace}/" for loop in beside if loop is not self]
        return sum(not any(other in request for other in others) for request in self.server.requests()[before:])


def median_saves(loops: Sequence[Loop], runs: int, pause: float, of_variable: bool = False) -> list[float]:
    edits = [partial(loop.edit_after, pause, of_variable) for loop in loops]
    return [statistics.median(seconds) for seconds in take_turns(edits, runs)]
