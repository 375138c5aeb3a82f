"""The user's cache folder. All in it can be made again."""

import os
import shutil
import tempfile
import zipfile
from pathlib import Path


def folder() -> Path:
    # pathlib would fail for a user who has no home.
    usual = os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(os.environ.get("XDG_CACHE_HOME") or usual, "hudijoin")


def classes() -> Path:
    """For code that a JVM is to run."""
    return folder() / "classes"


def unpacked(jar: Path, member: str) -> Path:
    """A file from inside a jar whose name has its version."""
    file = classes() / f"{jar.stem}-{member}"
    if not file.exists():
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with zipfile.ZipFile(jar) as whole, tempfile.TemporaryDirectory(dir=file.parent) as draft:
            shutil.move(whole.extract(member, draft), file)
    return file
