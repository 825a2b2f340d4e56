"""The control plane as if it were far away: a proxy on loopback that delays what passes, and counts it."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

from server import Server

# Each way.
DELAY = 0.05


@dataclass
class Piece:
    due: float
    data: bytes
    # The round trips in sequence that it is the last of.
    depth: int


class DistantServer:
    """A request is one round trip deeper than the deepest answer that its client had, and an answer is as deep
    as the deepest request that the server had on that connection."""

    def __init__(self, server: Server, scratch: Path) -> None:
        self.upstream = server.port
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.kubeconfig = scratch / f"kubeconfig-{self.listener.getsockname()[1]}"
        near = (server.folder / "kubeconfig").read_text()
        self.kubeconfig.write_text(near.replace(f':{server.port}"', f':{self.listener.getsockname()[1]}"'))
        self.round_trips = 0
        self.downloaded = 0
        in_background(self.accept)

    def downloaded_when_quiet(self, seconds: float) -> int:
        """Waits until nothing has come for so long, which must be less than the 5 s between our pings."""
        while True:
            before = self.downloaded
            time.sleep(seconds)
            if self.downloaded == before:
                return before

    def accept(self) -> None:
        while True:
            Connection(self, self.listener.accept()[0])


class Connection:
    def __init__(self, proxy: DistantServer, client: socket.socket) -> None:
        self.proxy = proxy
        # TCP's handshake is a round trip.
        self.open_from = time.monotonic() + 2 * DELAY
        self.depth = self.handshake_depth = proxy.round_trips + 1
        server = socket.create_connection(("127.0.0.1", proxy.upstream))
        self.relay(client, server, lambda: max(proxy.round_trips, self.handshake_depth) + 1, self.note_request)
        self.relay(server, client, lambda: self.depth, self.note_answer)

    def note_request(self, piece: Piece) -> None:
        self.depth = max(self.depth, piece.depth)

    def note_answer(self, piece: Piece) -> None:
        self.proxy.round_trips = max(self.proxy.round_trips, piece.depth)
        self.proxy.downloaded += len(piece.data)

    def relay(
        self, source: socket.socket, sink: socket.socket, depth: Callable[[], int], note: Callable[[Piece], None]
    ) -> None:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        pieces: SimpleQueue[Piece | None] = SimpleQueue()

        def read() -> None:
            with suppress(OSError):
                while data := source.recv(1 << 18):
                    pieces.put(Piece(max(time.monotonic(), self.open_from) + DELAY, data, depth()))
            pieces.put(None)

        def write() -> None:
            with suppress(OSError):
                while piece := pieces.get():
                    time.sleep(max(0, piece.due - time.monotonic()))
                    note(piece)
                    sink.sendall(piece.data)
                sink.shutdown(socket.SHUT_WR)

        in_background(read)
        in_background(write)


def in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()
