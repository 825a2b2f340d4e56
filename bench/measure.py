"""Running programs, and what they cost."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Words = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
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
        status = child.wait()
        seconds = time.perf_counter() - started
    if status:
        run(words)
    return Cost(seconds, output)


def take_turns(measures: Sequence[Callable[[], T]], runs: int) -> list[list[T]]:
    """The results of each measure. They alternate, in alternating order, so that noise hits all alike."""
    results: list[list[T]] = [[] for _ in measures]
    turns = list(zip(measures, results, strict=True))
    for _ in range(runs):
        for measure, own in turns:
            own.append(measure())
        turns.reverse()
    return results


def medians(commands: Sequence[Words], runs: int) -> list[Cost]:
    all_costs = take_turns([partial(once, words) for words in commands], runs)
    return [Cost(statistics.median(cost.seconds for cost in costs), costs[0].output) for costs in all_costs]


def peak_mebibytes(words: Words) -> float:
    # A child's peak starts at its parent's size, so the parent is a new and bare interpreter.
    script = """import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)[2].ru_maxrss)"""
    return int(run([sys.executable, "-S", "-c", script, *words])) / (1 << (20 if sys.platform == "darwin" else 10))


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
