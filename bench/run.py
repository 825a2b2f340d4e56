"""Measures the plugin beside its peers, and prints a table. `scripts/benchmark` sets the stage."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import workload
from measure import medians, peak_mebibytes, processor_seconds, resident_mebibytes, run
from saves import Loop, median_saves
from server import Server

Unit = Callable[[float], str]


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def mib(mebibytes: float) -> str:
    return f"{mebibytes:.0f} MiB"


def print_cells(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def change(now: float, before: float) -> str:
    if now == before:
        return "1.00×"
    return f"{now / before:.2f}×" if before else "up from 0"


def row(work: str, unit: Unit, ours: Sequence[float], other: str = "", ratio: float | None = None) -> None:
    """`ours` has a figure for each program."""
    cells = [work, unit(ours[0]), other, f"{ratio:.1f}×" if ratio else ""]
    for baseline in ours[1:]:
        cells += [unit(baseline), change(ours[0], baseline)]
    print_cells(cells)


@dataclass
class Benchmark:
    # The current program, and then the baseline if there is one.
    programs: list[str]
    server: Server
    scratch: Path
    quick: bool

    def size(self, full: int) -> int:
        return 1 if self.quick else full

    def loops(self, name: str, apps: int) -> list[Loop]:
        """A copy of the workload for each program."""
        return [Loop(self.server, self.scratch, f"{name}{number}", apps) for number in range(len(self.programs))]

    def beside_kustomize(self, work: str, roots: list[Path], runs: int) -> None:
        ours, theirs = [0.0] * len(self.programs), 0.0
        for root in roots:
            flags = ["build", "--load-restrictor", "LoadRestrictionsNone", str(root)]
            costs = medians([[program, *flags, "--no-flux"] for program in self.programs], self.size(15))
            [peer] = medians([["kustomize", *flags]], self.size(runs))
            theirs += peer.seconds
            for number, cost in enumerate(costs):
                if cost.output != peer.output:
                    sys.exit(f"the output of {self.programs[number]} for {root} differs from kustomize's")
                ours[number] += cost.seconds
        row(f"Cold `build`, {work}", ms, ours, f"kustomize {ms(theirs)}", theirs / ours[0])

    def builds(self, more: list[Path]) -> None:
        small, large, huge = (workload.make(self.scratch / f"b{n}", self.size(n)) / "overlay" for n in (4, 200, 2000))
        self.beside_kustomize(f"{self.size(4)} apps", [small], 9)
        self.beside_kustomize(f"{self.size(200)} apps", [large], 3)
        if more:
            self.beside_kustomize(f"{len(more)} other roots", more, 1)
        build_large = [self.programs[0], "build", "--no-flux", str(large)]
        builds_huge = [[program, "build", "--no-flux", str(huge)] for program in self.programs]
        [less] = medians([build_large], self.size(9))
        most = [cost.seconds for cost in medians(builds_huge, self.size(9))]
        work = f"Cold `build`, {self.size(2000):,} apps against {self.size(200)}"
        row(f"{work}: time", ms, most, ms(less.seconds), most[0] / less.seconds)
        low, high = peak_mebibytes(build_large), [peak_mebibytes(words) for words in builds_huge]
        row(f"{work}: memory", mib, high, mib(low), high[0] / low)

    def idle(self, apps: int, processes: list[int], their_memory: float) -> None:
        before = [processor_seconds(process) for process in processes]
        memory = [resident_mebibytes(process) for process in processes]
        time.sleep(self.size(10))
        used = [processor_seconds(process) - start for process, start in zip(processes, before, strict=True)]
        row(f"Idle watch, {apps} apps: CPU in {self.size(10)} s", ms, used)
        row(f"Idle watch, {apps} apps: memory", mib, memory, f"Tilt {mib(their_memory)}", their_memory / memory[0])

    def saves(self) -> None:
        few, many, runs, settle = self.size(40), self.size(400), self.size(15), self.size(8)
        tilt = Loop(self.server, self.scratch, "peer", few)
        with tilt.watched_by("tilt", settle) as process:
            [theirs], their_memory = median_saves([tilt], self.size(7), 2), resident_mebibytes(process)
        times = {}
        for name, apps in (("few", few), ("many", many)):
            loops = self.loops(name, apps)
            with ExitStack() as watches:
                processes = [
                    watches.enter_context(loop.watched_by(program, settle))
                    for loop, program in zip(loops, self.programs, strict=True)
                ]
                times[name, "file"] = median_saves(loops, runs, 0.4)
                times[name, "variable"] = median_saves(loops, runs, 0.4, of_variable=True)
                requests = [loop.requests_of_save(changes_object=True, beside=loops) for loop in loops]
                row(f"Requests for an edit, {apps} apps", str, requests)
                if name == "few":
                    requests = [loop.requests_of_save(changes_object=False, beside=loops) for loop in loops]
                    row("Requests for a save that changes no object", str, requests)
                    self.idle(apps, processes, their_memory)
        ours = times["few", "file"]
        row(f"Save → Deployment changed, {few} apps", ms, ours, f"Tilt {ms(theirs)}", theirs / ours[0])
        for what in ("file", "variable"):
            less, most = times["few", what][0], times["many", what]
            row(f"The same for a {what}, {many} apps against {few}", ms, most, ms(less), most[0] / less)

    def applies(self) -> None:
        apps = self.size(200)
        loops = self.loops("once", apps)
        commands = []
        for program, loop in zip(self.programs, loops, strict=True):
            spec = loop.root / "flux.yaml"
            # Without a cluster of its own, flux takes variables only from the spec itself.
            spec.write_text(spec.read_text() + "    substitute: {CLUSTER_NAME: dev, APP0_GREETING: hello}\n")
            words = [program, "apply", "--no-rehash", "--kustomization-file", str(spec), str(loop.root / "overlay")]
            run(words)
            commands.append(words)
        time.sleep(self.size(5))
        ours = [cost.seconds for cost in medians(commands, self.size(5))]
        root, namespace = loops[0].root, loops[0].namespace
        flux = f'flux build kustomization bench -n {namespace} --dry-run --kustomization-file "$0" --path "$1"'
        theirs = ["sh", "-c", f"{flux} | kubectl apply --server-side -f -", f"{root}/flux.yaml", f"{root}/overlay"]
        # A conflict would fail this: the two agree on every field.
        run(theirs)
        [peer] = medians([theirs], 1)
        work = f"`apply`, {apps} apps, nothing changed"
        row(work, ms, ours, f"flux and kubectl {ms(peer.seconds)}", peer.seconds / ours[0])


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("cluster", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--quick", action="store_true", help="one app and one run, only to see that it works")
    parser.add_argument("--only", choices=["builds", "saves", "applies"])
    parser.add_argument("--roots", type=Path, nargs="+", default=[], help="also time these kustomization folders")
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="PROGRAM",
        help="also measure this earlier build, in turns with the current one; a ratio over 1 is a loss",
    )
    args = parser.parse_args()
    programs, heading = [args.program], ["Work", "This plugin", "Compared with", "Ratio"]
    if args.baseline:
        if not args.baseline.is_file():
            parser.error(f"there is no program {args.baseline.absolute()}")
        programs.append(str(args.baseline.absolute()))
        heading += ["Baseline", "This plugin ÷ baseline"]
    print_cells(heading)
    print_cells(["---"] * len(heading))
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(programs, Server(args.cluster), Path(scratch).resolve(), args.quick)
        if args.only in (None, "builds"):
            benchmark.builds(args.roots)
        if args.only in (None, "saves"):
            benchmark.saves()
        if args.only in (None, "applies"):
            benchmark.applies()


if __name__ == "__main__":
    main()
