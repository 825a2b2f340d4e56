"""Looking at the control plane of `scripts/cluster`."""

import http.client
import json
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Server:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = int((folder / "ports").read_text().split()[0])
        tokens = (folder / "tokens.csv").read_text().splitlines()
        # The audit log leaves this user out.
        self.token = next(line.split(",")[0] for line in tokens if ",controllers," in line)

    @contextmanager
    def request(self, method: str, path: str, patch: object = None) -> Iterator[http.client.HTTPResponse]:
        context = ssl.create_default_context(cafile=self.folder / "tls.crt")
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=context, timeout=300)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/merge-patch+json"}
        try:
            connection.request(method, path, None if patch is None else json.dumps(patch), headers)
            yield connection.getresponse()
        finally:
            connection.close()

    def get(self, path: str) -> Any:
        with self.request("GET", path) as response:
            return json.load(response)

    def requests(self) -> list[str]:
        """Our program's requests so far, less those that follow a rollout."""
        entries = map(json.loads, (self.folder / "audit.log").read_text().splitlines())
        return [
            f"{entry['verb']} {entry['requestURI']}"
            for entry in entries
            if "kustomize-watch" in entry.get("userAgent", "")
            and not (entry["verb"] in ("list", "watch") and "/deployments" in entry["requestURI"])
        ]
