"""Runs the command line as a user would, in processes of its own."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from support.polling import until

ROOT = Path(__file__).parents[2]

# Tests give a JVM too little work for the optimising compiler to pay. Without it the code cache
# would shrink to 48 MB, which a JVM that runs many jobs fills again and again.
SHORT_LIVED = ("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m")

_JOB_FILE = """\
import os
import hudijoin as hj

shop = hj.MySQL(os.environ["SHOP_URL"], password=hj.env("SHOP_PASSWORD"))
"""


class Commands:
    def __init__(self, folder, python=sys.executable):
        self.folder = folder
        self.environment = {"HUDIJOIN_JAVA_OPTIONS": " ".join(SHORT_LIVED), **os.environ}
        self._python = python
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for command in self._started:
            command.process.kill()
            command.process.wait()

    def job_file(self, db, body):
        """Writes job.py, in which `shop` is the database."""
        self.environment |= db.environment
        (self.folder / "job.py").write_text(_JOB_FILE + body)

    def start(self, *arguments):
        stem = self.folder / f"command-{len(self._started)}"
        command = Command([self._python, "-m", "hudijoin", *arguments], stem, self.environment)
        self._started.append(command)
        return command

    def run(self, *arguments, status=0):
        return self.start(*arguments).ends_with(status)


class Command:
    def __init__(self, arguments, stem, environment):
        self._out, self._err = stem.with_suffix(".out"), stem.with_suffix(".err")
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                arguments, cwd=stem.parent, env=environment, stdout=out, stderr=err
            )

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def ends_with(self, status):
        assert self.process.wait(timeout=180) == status, self.err
        return self

    def until(self, condition, what, pause=0.02):
        def alive_and_true():
            assert self.process.poll() is None, self.err
            return condition()

        return until(alive_and_true, what, pause=pause)

    def until_following(self):
        self.until(lambda: "following changes" in self.err, "the job has caught up")
        return self

    def jvm(self):
        (child,) = psutil.Process(self.process.pid).children()
        return child.pid

    def kill_jvm(self):
        os.kill(self.jvm(), signal.SIGKILL)
        self.ends_with(1)


def listening(pid):
    try:
        sockets = psutil.Process(pid).net_connections("inet")
    except psutil.NoSuchProcess:
        return set()
    return {each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == "LISTEN"}
