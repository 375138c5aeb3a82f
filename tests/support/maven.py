"""Fetches the jars of servers and peers into the cache, once."""

import subprocess

from hudijoin.demo.install import cache

_POM = """\
<project><modelVersion>4.0.0</modelVersion>
<groupId>io.hudijoin</groupId><artifactId>fetch</artifactId><version>1</version>
<dependencies><dependency>
<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
</dependency></dependencies></project>
"""


def jars(artifact, alone=False):
    """The jar of "group:name:version" and, unless `alone`, all that it needs."""
    folder = cache() / artifact.replace(":", "-")
    if not (folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "pom.xml").write_text(_POM.format(*artifact.split(":")))
        plugin = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
        goal = (
            [f"{plugin}:copy", f"-Dartifact={artifact}"]
            if alone
            else [f"{plugin}:copy-dependencies"]
        )
        subprocess.run(["mvn", "-B", "-q", *goal, "-DoutputDirectory=."], cwd=folder, check=True)
        (folder / "complete").touch()
    return sorted(folder.glob("*.jar"))
