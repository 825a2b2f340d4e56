"""Measures the plugin beside its peers, and prints a table. `scripts/benchmark` sets the stage."""

import argparse
import json
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import fleet
import workload
from distance import DELAY, DistantServer
from measure import medians, once, peak_mebibytes, processor_seconds, resident_mebibytes, run
from saves import Loop, median_saves
from server import Server
from table import kb, mib, ms, print_cells, row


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
        commands = [loop.apply_by(program) for program, loop in zip(self.programs, loops, strict=True)]
        for words in commands:
            run(words)
        time.sleep(self.size(5))
        ours = [cost.seconds for cost in medians(commands, self.size(5))]
        theirs = loops[0].apply_by("kubectl")
        # A conflict would fail this: the two agree on every field.
        run(theirs)
        [peer] = medians([theirs], 1)
        work = f"`apply`, {apps} apps, nothing changed"
        row(work, ms, ours, f"flux and kubectl {ms(peer.seconds)}", peer.seconds / ours[0])

    def distant_applies(self) -> None:
        apps, far = self.size(200), DistantServer(self.server, self.scratch)
        seconds, trips = [], []
        for program, loop in zip(self.programs, self.loops("far", apps), strict=True):
            words = ["env", f"KUBECONFIG={far.kubeconfig}", *loop.apply_by(program)]
            counts = []
            for pause in (0, 0, self.size(10)):
                time.sleep(pause)
                before, cost = far.round_trips, once(words)
                counts.append(far.round_trips - before)
                if len(counts) == 1:
                    seconds.append(cost.seconds)
            trips.append(counts)
        peer = Loop(self.server, self.scratch, "far-peer", apps)
        manifests = self.scratch / "manifests.yaml"
        manifests.write_bytes(run([self.programs[0], "build", *peer.apply_by(self.programs[0])[2:]]))
        theirs = once(["kubectl", "--kubeconfig", far.kubeconfig, "apply", "--server-side", "-f", manifests]).seconds
        work = f"First `apply`, {apps} apps, {DELAY * 1000:.0f} ms each way"
        row(work, ms, seconds, f"kubectl {ms(theirs)}", theirs / seconds[0])
        for number, which in enumerate(("that apply", "an unchanged one right after it", "an unchanged one later")):
            row(f"Round trips of {which}", str, [counts[number] for counts in trips])

    def distant_saves(self) -> None:
        downloads = []
        for name, apps in (("far-few", self.size(40)), ("far-many", self.size(200))):
            sizes: list[float] = []
            times: list[float] = []
            for program, loop in zip(self.programs, self.loops(name, apps), strict=True):
                far = DistantServer(self.server, self.scratch)
                loop.arguments += ["--kubeconfig", str(far.kubeconfig)]
                with loop.watched_by(program, self.size(10)):
                    # The controllers' news of the first rollout is no cost of the save.
                    before = far.downloaded_when_quiet(self.size(4))
                    loop.edit(of_variable=False)
                    time.sleep(self.size(5))
                    sizes.append(far.downloaded - before)
                    times += median_saves([loop], self.size(7), 1)
            downloads.append(sizes)
        row(f"Save → Deployment changed, {self.size(200)} apps, {DELAY * 1000:.0f} ms each way", ms, times)
        [less, *_], most = downloads
        row(
            f"Downloaded after a save, {self.size(200)} apps against {self.size(40)}",
            kb,
            most,
            kb(less),
            most[0] / less,
        )

    def check_beside_flux(self, root: Path) -> None:
        """Only the current program is measured, here and below, since an earlier one may lack the commands."""
        check = [self.programs[0], "check", "--offline", str(root)]
        built = run([self.programs[0], "build", "-r", "--offline", "--no-decrypt", "-o", "json", str(root)])
        top = run(["git", "-C", root, "rev-parse", "--show-toplevel"]).decode().strip()
        specs = [item for item in json.loads(built)["items"] if item["apiVersion"].startswith("kustomize.toolkit")]
        [ours], theirs = medians([check], self.size(15)), 0.0
        for spec in specs:
            file, metadata = self.scratch / "spec.json", spec["metadata"]
            file.write_text(json.dumps(spec))
            flux = ["flux", "build", "kustomization", metadata["name"], "-n", metadata["namespace"], "--dry-run"]
            theirs += once([*flux, "--kustomization-file", file, "--path", f"{top}/{spec['spec']['path']}"]).seconds
        work = f"`check` of {Path(top).name}, {len(specs)} Kustomizations"
        row(work, ms, [ours.seconds], f"`flux build` of each {ms(theirs)}", theirs / ours.seconds)

    def trees(self, more: list[Path]) -> None:
        program, clusters = self.programs[0], self.size(10)
        for root in more:
            self.check_beside_flux(root)
        small, large = (fleet.make(self.scratch / f"fleet{n}", clusters, self.size(n)) for n in (10, 100))
        checks = [[program, "check", str(root)] for root in (small, large)]
        less, most = (cost.seconds for cost in medians(checks, self.size(9)))
        work = f"`check`, {self.size(1000):,} Kustomizations in {clusters} clusters against {self.size(100)}"
        row(f"{work}: time", ms, [most], ms(less), most / less)
        low, high = (peak_mebibytes(words) for words in checks)
        row(f"{work}: memory", mib, [high], mib(low), high / low)
        loops = [Loop(self.server, self.scratch, f"tree{n}", self.size(n), is_tree=True) for n in (10, 1000)]
        with loops[0].watched_by(program, 0), loops[1].watched_by(program, self.size(20)):
            less, most = median_saves(loops, self.size(15), 0.4)
        work = f"Save → Deployment changed in `watch -r`, {self.size(1000):,} Kustomizations against {self.size(10)}"
        row(work, ms, [most], ms(less), most / less)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("cluster", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--quick", action="store_true", help="one app and one run, only to see that it works")
    parser.add_argument("--only", choices=["builds", "saves", "applies", "distance", "trees"])
    parser.add_argument("--roots", type=Path, nargs="+", default=[], help="also time these kustomization folders")
    parser.add_argument("--trees", type=Path, nargs="+", default=[], help="also check these clusters' folders")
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
        if args.only in (None, "distance"):
            benchmark.distant_applies()
            benchmark.distant_saves()
        if args.only in (None, "trees"):
            benchmark.trees(args.trees)


if __name__ == "__main__":
    main()
