"""Keeps an archive of the classes that a job loads, from which later JVMs start much faster.

A JVM with no archive lists its classes. If it has run a job, a process that outlives it makes the
archive from that list. Nothing depends on the outcome.
"""

import fcntl
import hashlib
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from hudijoin.gateway import cache, java

_LIST = "classes.txt"
_OF_A_JOB = b"io/hudijoin/sink/hudi/Wholeness"

# Each release, and each Java, has its own.
_KEPT = 3


def path() -> Path:
    """It holds for exactly these files, as they are now."""
    files = [Path(java.find()).resolve(), *java.class_path()]
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return cache.classes() / f"{hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]}.jsa"


def option(scratch: str) -> str:
    """For a JVM that is about to start."""
    archive = path()
    if os.access(archive, os.R_OK):
        return f"-XX:SharedArchiveFile={archive}"
    return f"-XX:DumpLoadedClassList={Path(scratch, _LIST)}"


def make_later(scratch: str) -> None:
    """For a JVM that is about to end."""
    with suppress(OSError), Path(scratch, _LIST).open("rb") as classes:
        if _OF_A_JOB in classes.read():
            os.lseek(classes.fileno(), 0, os.SEEK_SET)
            subprocess.Popen(
                [sys.executable, "-m", __name__],
                stdin=classes,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=Path(__file__).parents[2],
                start_new_session=True,
            )


def make(classes: bytes) -> None:
    archive = path()
    archive.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with archive.with_name("lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if archive.exists():
            return
        listed = archive.with_name(_LIST)
        # The JVM was still writing, perhaps within a line.
        listed.write_bytes(classes.rpartition(b"\n")[0])
        unfinished = archive.with_name("unfinished")
        dump = [f"-XX:SharedClassListFile={listed}", f"-XX:SharedArchiveFile={unfinished}"]
        jars = os.pathsep.join(map(str, java.class_path()))
        subprocess.run([java.find(), *java.OPTIONS, "-Xshare:dump", *dump, "-cp", jars], check=True)
        unfinished.rename(archive)
        for old in sorted(archive.parent.glob("*.jsa"), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()


if __name__ == "__main__":
    os.nice(10)
    make(sys.stdin.buffer.read())
