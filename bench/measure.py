"""Running programs, and what they cost."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Words = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    mebibytes: float
    output: bytes


def run(words: Words, given: bytes = b"") -> bytes:
    done = subprocess.run(words, input=given, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, words))} failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def once(words: Words) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        run(words)
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output)


def median(words: Words, runs: int) -> Cost:
    costs = [once(words) for _ in range(runs)]
    seconds = statistics.median(cost.seconds for cost in costs)
    return Cost(seconds, statistics.median(cost.mebibytes for cost in costs), costs[0].output)


@contextmanager
def background(words: Words, folder: Path, env: dict[str, str]) -> Iterator[int]:
    """Runs a program for the time of a block, and gives its process id."""
    with (folder.parent / f"{folder.name}.log").open("wb") as log:
        child = subprocess.Popen(
            words, cwd=folder, env=os.environ | env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        try:
            yield child.pid
        finally:
            child.terminate()
            child.wait()


def resident_mebibytes(process: int) -> float:
    return int(run(["ps", "-o", "rss=", "-p", str(process)])) / 1024


def processor_seconds(process: int) -> float:
    threads = list(Path(f"/proc/{process}/task").glob("*/schedstat"))
    if threads:
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
    parts = run(["ps", "-o", "time=", "-p", str(process)]).split(b":")
    return float(sum(float(part) * 60**place for place, part in enumerate(reversed(parts))))
