"""Gets a MySQL server program from conda-forge, once per user and version."""

import asyncio
import fcntl
import sys
from collections.abc import Callable
from pathlib import Path

from hudijoin.errors import Error
from hudijoin.gateway import cache

PACKAGES = {"5.7": "mysql==5.7.20", "8.0": "mysql-server==8.0.33", "8.4": "mysql-server==8.4.2"}


def mysql(version: str) -> Path:
    return package(f"mysql-{version}", PACKAGES[version])


def package(name: str, wanted: str) -> Path:
    """Returns the folder that it is installed in."""
    return cached(name, lambda prefix: asyncio.run(_install(wanted, prefix)))


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder of the cache. The first process to ask fills it, while others wait."""
    folder = cache.folder() / name
    folder.mkdir(parents=True, exist_ok=True)
    with (cache.folder() / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            fill(folder)
            (folder / "installed").touch()
    return folder


async def _install(package: str, prefix: Path) -> None:
    print(f"Installing {package} from conda-forge into {prefix}", file=sys.stderr)
    try:
        import rattler
    except ImportError:
        raise Error(
            "The demo gets its MySQL with py-rattler, which is not installed.",
            "run pip install py-rattler.",
        ) from None
    try:
        records = await rattler.solve(
            ["conda-forge"],
            [package],
            gateway=rattler.Gateway(cache_dir=cache.folder() / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=cache.folder() / "packages", show_progress=False
        )
    # rattler's errors have no narrower base.
    except Exception as error:
        raise Error(
            f"{package} could not be installed from conda-forge: {error}",
            "check the network and the free space, then try again.",
        ) from None
