"""conda_install.py CACHE PREFIX PACKAGE...: install from conda-forge with py-rattler.

`scripts/tools` falls back to this on a machine that has no conda program.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(cache: Path, prefix: str, packages: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(0)
