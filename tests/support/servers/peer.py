"""The peers: plain Flink SQL with Hudi's Flink module or with Paimon, on class paths of their own.

The first writes table version 6. Its compaction fails on its Flink, and its timeline server would
listen on every interface, so give each Hudi table `HUDI_OPTIONS`.
"""

import atexit
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from hudijoin.gateway import java
from support.command import ROOT, SHORT_LIVED
from support.polling import until
from support.servers import jdk, maven

HUDI_OPTIONS = (
    "'hoodie.embed.timeline.server' = 'false',"
    " 'compaction.schedule.enabled' = 'false', 'compaction.async.enabled' = 'false'"
)

# Its Flink CDC cannot read a later one.
MYSQL = "8.0"

PROGRAMS = ROOT / "java/job/src/bench"

_FLINK = "1.20.3"
_SHARED = (
    "org.apache.hadoop:hadoop-client-api:3.3.6",
    "org.apache.hadoop:hadoop-client-runtime:3.3.6",
    "commons-logging:commons-logging:1.2",
    "com.mysql:mysql-connector-j:8.0.33",
)
_OPENED = "io lang lang.reflect net nio text time util util.concurrent util.concurrent.atomic"
_SETTINGS = {
    "jobmanager.bind-host": "127.0.0.1",
    "taskmanager.bind-host": "127.0.0.1",
    "taskmanager.host": "127.0.0.1",
    "rest.address": "127.0.0.1",
    "rest.bind-address": "127.0.0.1",
    "rest.bind-port": "0",
    "web.submit.enable": "false",
    "restart-strategy.type": "none",
    "parallelism.default": "1",
    "taskmanager.numberOfTaskSlots": "16",
    # Hudi's writer takes its buffers from this.
    "taskmanager.memory.managed.size": "2g",
    "taskmanager.memory.network.min": "256m",
    "taskmanager.memory.network.max": "256m",
}


class Peer:
    def __init__(self, process, folder):
        self.process = process
        self.log = folder / "peer.log"

    def is_well(self):
        """Fails with the end of the log if a job has."""
        assert not self.process.poll(), self.log.read_text(errors="replace")[-6000:]
        return True

    def until(self, condition, what, timeout=180):
        return until(lambda: self.is_well() and condition(), what, timeout)


def flink_jars():
    return sorted(maven.package("apache-flink-libraries", _FLINK).glob("pyflink/lib/*.jar"))


def hudi_jars():
    cdc = "org.apache.flink:flink-sql-connector-mysql-cdc:3.5.0"
    hudi = "org.apache.hudi:hudi-flink1.17-bundle:0.14.0"
    return [*flink_jars(), *_alone(cdc, hudi, *_SHARED, "org.apache.hive:hive-exec:2.3.9:jar:core")]


def paimon_jars():
    """With hudijoin's Flink and Flink CDC, but none of the classes that hudijoin replaces."""
    flink = sorted(java.class_path()[0].parent.glob("*.jar"))
    guava = "org.apache.flink:flink-shaded-guava:31.1-jre-17.0"
    cdc = maven.jars("org.apache.flink:flink-connector-mysql-cdc:3.6.0-2.2")
    # Its own come first, since they patch classes of Debezium.
    cdc.sort(key=lambda jar: not jar.name.startswith("flink-connector"))
    paimon = _alone("org.apache.paimon:paimon-flink-2.2:2.1.0", guava, *_SHARED)
    return [*flink, *paimon, *cdc]


def _alone(*artifacts):
    return [jar for artifact in artifacts for jar in maven.jars(artifact, alone=True)]


@cache
def class_path(jars=hudi_jars):
    """The first call downloads the jars, and compiles the program that submits a script."""
    classes = tempfile.mkdtemp(prefix="hudijoin-peer-")
    atexit.register(shutil.rmtree, classes)
    path = os.pathsep.join(map(str, [*jars(), classes]))
    jdk.javac([PROGRAMS / "Peer.java"], path, classes)
    return path


def command(program, scratch, settings=None, java_options=SHORT_LIVED, jars=hudi_jars):
    """Runs a class or a source file. Flink's settings follow the arguments in `program`."""
    return [
        java.find(),
        *java_options,
        *java.TUNING,
        *("-Duser.timezone=UTC", "-Dfile.encoding=UTF-8"),
        *("-Djol.skipHotspotSAAttach=true", "-Djol.skipDynamicAttach=true"),
        *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in _OPENED.split()),
        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
        f"-Djava.io.tmpdir={scratch}",
        *("-cp", class_path(jars), *program),
        *(f"{key}={value}" for key, value in (_SETTINGS | (settings or {})).items()),
    ]


@contextmanager
def running(script, folder, settings=None, java_options=SHORT_LIVED, jars=hudi_jars):
    """Starts the jobs of a Flink SQL text, gives a `Peer` once all are submitted, then kills it.

    Each statement's semicolon must end its line. A bare SELECT is skipped. `folder` gets the log,
    and `settings` are Flink's, for the cluster and the session.
    """
    scratch = Path(folder, "peer-tmp")
    scratch.mkdir(parents=True, exist_ok=True)
    submitted = scratch / "submitted"
    submitted.unlink(missing_ok=True)
    arguments = command(["Peer", submitted], scratch, settings, java_options, jars)
    with (
        Path(folder, "peer.log").open("w") as log,
        subprocess.Popen(
            arguments, cwd=folder, stdin=subprocess.PIPE, stdout=log, stderr=log
        ) as process,
    ):
        try:
            process.stdin.write(script.encode())
            process.stdin.close()
            peer = Peer(process, Path(folder))
            peer.until(submitted.exists, "the peer has submitted its jobs")
            yield peer
        finally:
            process.kill()


def run(script, folder, settings=None, jars=hudi_jars):
    """Runs bounded statements, such as INSERT ... VALUES or DELETE, one after the other."""
    with running(script, folder, {"table.dml-sync": "true"} | (settings or {}), jars=jars) as peer:
        peer.until(lambda: peer.process.poll() == 0, "the peer's jobs have finished")
