"""Runs the blocks of docs/tutorial.md, and compares their output with what the page shows.

A word after a block's language says how the reader uses it. `install` blocks are left to the
tests of a release, `second-terminal` stays running, and any other word is the name of a file to
save. A `text` block is the end of what the block before it prints.
"""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from hudijoin.demo import install
from support.command import ROOT
from support.polling import until
from support.ports import free_port

pytestmark = pytest.mark.slow

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Terminal:
    """One shell block, in a process group of its own."""

    def __init__(self, script, folder, environment, log):
        self._log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                ["bash", "-e", "-c", script],
                cwd=folder,
                env=environment,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def printed(self):
        return self._log.read_text()

    def finish(self):
        assert self.process.wait(timeout=120) == 0, self.printed
        return self.printed

    def until_it_prints(self, text):
        def has_printed():
            assert self.process.poll() is None, self.printed
            return self.printed.endswith(text)

        until(has_printed, f"the second terminal prints {text!r}")

    def close(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def environment():
    """With this Python's hudijoin, and MySQL's two programs, on the path."""
    client = install.package("mysql-client-8.4", "mysql-client==8.4.2")
    folders = [Path(sys.executable).parent, install.mysql("8.4") / "bin", client / "bin"]
    return {**os.environ, "PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])}


def kill_mysql(folder):
    """The page's last step has shut it down, unless the test has failed before that."""
    with suppress(FileNotFoundError, ProcessLookupError):
        os.kill(int((folder / "db/mysql.pid").read_text()), signal.SIGKILL)


def test_each_step_prints_what_the_page_shows(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text().replace("3307", str(free_port()))
    blocks = BLOCK.findall(page)
    folder = tmp_path / "tutorial"
    folder.mkdir()
    variables = environment()
    running, compared = [], 0

    with ExitStack() as cleanup:
        cleanup.callback(kill_mysql, folder)

        def start(script, log):
            terminal = Terminal(script, folder, variables, tmp_path / log)
            cleanup.callback(terminal.close)
            return terminal

        for (language, use, body), after in zip(blocks, [*blocks[1:], ("",)], strict=True):
            shown = after[2] if after[0] == "text" else None
            if language == "python":
                (folder / use).write_text(body)
            elif language != "sh" or use == "install":
                continue
            elif use == "second-terminal":
                running.append(start(body, "second.log"))
                running[-1].until_it_prints(shown)
            elif shown is None:
                start(body, "first.log").finish()
            else:
                # The page tells the reader to give a change a few seconds.
                until(
                    lambda body=body, shown=shown: start(body, "first.log").finish() == shown,
                    f"{body!r} prints {shown!r}",
                )
            compared += shown is not None

        (job,) = running
        assert job.finish().endswith("Stopped.\n")

    assert compared == page.count("```text") > 0
