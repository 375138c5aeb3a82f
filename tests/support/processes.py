"""Servers that run as local processes."""

import subprocess
from contextlib import contextmanager

from support.command import listening


@contextmanager
def running(command, log, **arguments):
    """Kills it after the block, and fails if it listened on more than loopback."""
    with (
        log.open("a") as out,
        subprocess.Popen(command, stdout=out, stderr=out, **arguments) as process,
    ):
        try:
            yield process
            assert process.poll() is not None or listening(process.pid) <= {"127.0.0.1"}
        finally:
            process.kill()
