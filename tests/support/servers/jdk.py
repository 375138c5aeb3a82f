"""The tools that lie beside the java program."""

import subprocess
from pathlib import Path

from hudijoin.gateway import java


def javac(sources, class_path, folder):
    _run("javac", "-nowarn", "-proc:none", "-cp", class_path, "-d", folder, *sources)


def jcmd(pid, command):
    return _run("jcmd", str(pid), command)


def _run(tool, *arguments):
    program = Path(java.find()).resolve().with_name(tool)
    return subprocess.check_output([program, *arguments], text=True)
