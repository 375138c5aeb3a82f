"""Fetches the jars of servers and peers into the cache, once."""

import subprocess
import sys

from hudijoin.demo.install import cached

_POM = """\
<project><modelVersion>4.0.0</modelVersion>
<groupId>io.hudijoin</groupId><artifactId>fetch</artifactId><version>1</version>
<dependencies>{}</dependencies></project>
"""
_DEPENDENCY = (
    "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
)


def jars(artifact, *beside, alone=False):
    """The jar of "group:name:version" and, unless `alone`, all that it and those `beside` need."""
    plugin = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
    goal = (
        [f"{plugin}:copy", f"-Dartifact={artifact}"] if alone else [f"{plugin}:copy-dependencies"]
    )

    def fetch(folder):
        wanted = (_DEPENDENCY.format(*each.split(":")) for each in (artifact, *beside))
        (folder / "pom.xml").write_text(_POM.format("".join(wanted)))
        _run(["mvn", "-B", "-q", *goal, "-DoutputDirectory=."], folder)

    name = "+".join((artifact, *beside)).replace(":", "-")
    return sorted(cached(name, fetch).glob("*.jar"))


def package(name, version, *options):
    """The folder of a Python package that is wanted for its jars or scripts."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    pip += ["--upgrade", *options, f"{name}=={version}", "--target"]
    return cached(f"{name}-{version}", lambda folder: _run([*pip, folder], folder))


def _run(command, folder):
    """Standard output is kept for a script's result."""
    subprocess.run(command, cwd=folder, stdout=sys.__stderr__, check=True)
