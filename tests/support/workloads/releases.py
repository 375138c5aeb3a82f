"""Builds hudijoin as it was at another commit, once. It needs the project's history."""

import os
import subprocess
import sys

from hudijoin.demo.install import cached
from support.command import ROOT

FORMAT_1 = "e5369b8"


def environment(commit):
    """With these variables, a process of this Python imports that hudijoin."""
    whole = subprocess.check_output(["git", "rev-parse", commit], cwd=ROOT, text=True).strip()

    def build(folder):
        tree = subprocess.check_output(["git", "archive", whole], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=tree, cwd=folder, check=True)
        subprocess.run([sys.executable, "build_jars.py"], cwd=folder, stdout=2, check=True)

    package = cached(f"hudijoin-{whole}", build) / "python"
    return {"PYTHONPATH": os.pathsep.join([str(package), *sys.path])}
