"""The table that the benchmark prints."""

from collections.abc import Callable, Sequence

Unit = Callable[[float], str]


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def mib(mebibytes: float) -> str:
    return f"{mebibytes:.0f} MiB"


def kb(size: float) -> str:
    return f"{size / 1000:,.0f} KB"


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
