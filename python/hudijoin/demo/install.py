"""Gets a MySQL server program from conda-forge, once per user and version."""

import asyncio
import os
import sys
from pathlib import Path

from hudijoin.errors import Error

PACKAGES = {"5.7": "mysql==5.7.20", "8.0": "mysql-server==8.0.33", "8.4": "mysql-server==8.4.2"}


def cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "hudijoin")


def mysql(version: str) -> Path:
    return package(f"mysql-{version}", PACKAGES[version])


def package(name: str, wanted: str) -> Path:
    """Returns the folder that it is installed in."""
    prefix = cache() / name
    done = prefix / "installed"
    if not done.exists():
        print(f"Installing {wanted} from conda-forge into {prefix}", file=sys.stderr)
        asyncio.run(_install(wanted, prefix))
        done.touch()
    return prefix


async def _install(package: str, prefix: Path) -> None:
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
            gateway=rattler.Gateway(cache_dir=cache() / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache() / "packages", show_progress=False)
    # rattler's errors have no narrower base.
    except Exception as error:
        raise Error(
            f"{package} could not be installed from conda-forge: {error}",
            "check the network and the free space, then try again.",
        ) from None
