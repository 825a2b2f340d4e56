"""Measures the plugin beside its peers, and prints a table. `scripts/benchmark` sets the stage."""

import argparse
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import workload
from measure import median, peak_mebibytes, processor_seconds, resident_mebibytes, run
from saves import Loop
from server import Server


def row(work: str, ours: str, other: str = "", ratio: float | None = None) -> None:
    print(f"| {work} | {ours} | {other} | {f'{ratio:.1f}×' if ratio else ''} |", flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


@dataclass
class Benchmark:
    program: str
    server: Server
    scratch: Path
    quick: bool

    def size(self, full: int) -> int:
        return 1 if self.quick else full

    def beside_kustomize(self, work: str, roots: list[Path], runs: int) -> None:
        ours = theirs = 0.0
        for root in roots:
            flags = ["build", "--load-restrictor", "LoadRestrictionsNone", str(root)]
            mine = median([self.program, *flags, "--no-flux"], self.size(15))
            peer = median(["kustomize", *flags], self.size(runs))
            if mine.output != peer.output:
                sys.exit(f"the output for {root} differs from kustomize's")
            ours, theirs = ours + mine.seconds, theirs + peer.seconds
        row(f"Cold `build`, {work}", ms(ours), f"kustomize {ms(theirs)}", theirs / ours)

    def builds(self, more: list[Path]) -> None:
        small, large, huge = (workload.make(self.scratch / f"b{n}", self.size(n)) / "overlay" for n in (4, 200, 2000))
        self.beside_kustomize(f"{self.size(4)} apps", [small], 9)
        self.beside_kustomize(f"{self.size(200)} apps", [large], 3)
        if more:
            self.beside_kustomize(f"{len(more)} other roots", more, 1)
        less, most = (median([self.program, "build", "--no-flux", root], self.size(9)) for root in (large, huge))
        work = f"Cold `build`, {self.size(2000):,} apps against {self.size(200)}"
        row(f"{work}: time", ms(most.seconds), ms(less.seconds), most.seconds / less.seconds)
        low, high = (peak_mebibytes([self.program, "build", "--no-flux", root]) for root in (large, huge))
        row(f"{work}: memory", f"{high:.0f} MiB", f"{low:.0f} MiB", high / low)

    def saves(self) -> None:
        few, many, runs, settle = self.size(40), self.size(400), self.size(15), self.size(8)
        tilt = Loop(self.server, self.scratch, "peer", few)
        with tilt.watched_by("tilt", settle) as process:
            theirs, their_memory = tilt.median(self.size(7), 2), resident_mebibytes(process)
        times = {}
        for name, apps in (("few", few), ("many", many)):
            loop = Loop(self.server, self.scratch, name, apps)
            with loop.watched_by(self.program, settle) as process:
                times[name] = [loop.median(runs, 0.4, of_variable) for of_variable in (False, True)]
                row(f"Requests for an edit, {apps} apps", str(loop.requests_of_save(changes_object=True)))
                if name == "few":
                    row("Requests for a save that changes no object", str(loop.requests_of_save(changes_object=False)))
                    before, memory = processor_seconds(process), resident_mebibytes(process)
                    time.sleep(self.size(10))
                    row(f"Idle watch, {apps} apps: CPU in {self.size(10)} s", ms(processor_seconds(process) - before))
                    work = f"Idle watch, {apps} apps: memory"
                    row(work, f"{memory:.0f} MiB", f"Tilt {their_memory:.0f} MiB", their_memory / memory)
        row(
            f"Save → Deployment changed, {few} apps",
            ms(times["few"][0]),
            f"Tilt {ms(theirs)}",
            theirs / times["few"][0],
        )
        for what, less, most in zip(("file", "variable"), times["few"], times["many"], strict=True):
            row(f"The same for a {what}, {many} apps against {few}", ms(most), ms(less), most / less)

    def applies(self) -> None:
        apps = self.size(200)
        root = Loop(self.server, self.scratch, "once", apps).root
        spec, overlay = root / "flux.yaml", root / "overlay"
        # Without a cluster of its own, flux takes variables only from the spec itself.
        inline = "    substitute: {CLUSTER_NAME: dev, APP0_GREETING: hello}\n"
        spec.write_text(spec.read_text() + inline)
        ours = [self.program, "apply", "--no-rehash", "--kustomization-file", str(spec), str(overlay)]
        flux = 'flux build kustomization bench -n once --dry-run --kustomization-file "$0" --path "$1"'
        theirs = ["sh", "-c", f"{flux} | kubectl apply --server-side -f -", str(spec), str(overlay)]
        run(ours)
        time.sleep(self.size(5))
        mine = median(ours, self.size(5))
        # A conflict would fail this: the two agree on every field.
        run(theirs)
        peer = median(theirs, 1)
        row(
            f"`apply`, {apps} apps, nothing changed",
            ms(mine.seconds),
            f"flux and kubectl {ms(peer.seconds)}",
            peer.seconds / mine.seconds,
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("cluster", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--quick", action="store_true", help="one app and one run, only to see that it works")
    parser.add_argument("--only", choices=["builds", "saves", "applies"])
    parser.add_argument("--roots", type=Path, nargs="+", default=[], help="also time these kustomization folders")
    args = parser.parse_args()
    print("| Work | This plugin | Compared with | Ratio |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(args.program, Server(args.cluster), Path(scratch).resolve(), args.quick)
        if args.only in (None, "builds"):
            benchmark.builds(args.roots)
        if args.only in (None, "saves"):
            benchmark.saves()
        if args.only in (None, "applies"):
            benchmark.applies()


if __name__ == "__main__":
    main()
