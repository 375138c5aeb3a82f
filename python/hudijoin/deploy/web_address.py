"""Keeps the secret in an embedded run's address from the machine's other users."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import TextIO
from urllib.parse import urlsplit


def recall(bare_url: str, file: str) -> str:
    """The whole address for the run's own user and machine, and otherwise the bare one."""
    with suppress(OSError, ValueError):
        if Path(file).is_file() and (url := Path(file).read_text()).startswith(f"{bare_url}/"):
            return url
    return bare_url


def for_output(url: str, output: TextIO) -> str:
    """The bare address if the output goes to a file that everyone can read."""
    try:
        mode = os.fstat(output.fileno()).st_mode
    except (OSError, ValueError):
        return url
    if not stat.S_ISREG(mode) or not mode & stat.S_IROTH:
        return url
    with suppress(OSError):
        file = Path(f"/proc/self/fd/{output.fileno()}").readlink()
        if not all(folder.stat().st_mode & stat.S_IXOTH for folder in file.parents):
            return url
    return urlsplit(url)._replace(path="").geturl()
