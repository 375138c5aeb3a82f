"""Stock Flink clusters of local processes, started by Flink's own scripts."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from importlib import metadata
from pathlib import Path
from urllib.request import Request

import yaml

from hudijoin.gateway import java
from support import web
from support.command import SHORT_LIVED
from support.polling import until
from support.ports import free_port
from support.processes import running
from support.servers import jdk, maven, peer

# With the last, a class loader that only caches refer to goes at the next collection.
_JVM = " ".join([*SHORT_LIVED, "-XX:+UseSerialGC", "-XX:SoftRefLRUPolicyMSPerMB=0"])

_ADDRESSES = ("jobmanager.rpc.address", "jobmanager.bind-host", "rest.address", "rest.bind-address")

_SETTINGS = {
    "rest.bind-address": "127.0.0.1",
    "heartbeat.interval": "1s",
    "heartbeat.timeout": "10s",
    "cluster.registration.initial-timeout": "1s",
    "cluster.registration.error-delay": "500ms",
    "taskmanager.numberOfTaskSlots": 2,
    "taskmanager.load-balance.mode": "SLOTS",
    "taskmanager.memory.process.size": "2g",
}


class Cluster(ExitStack):
    """`home` is a Flink installation of its own. Its processes end with the block."""

    def __init__(self, home):
        super().__init__()
        self.home = home
        self.url = f"http://127.0.0.1:{free_port()}"
        self.environment = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TZ": "UTC"}
        self.environment["AWS_EC2_METADATA_DISABLED"] = "true"
        self.environment |= {f"FLINK_ENV_JAVA_OPTS_{role}": _JVM for role in ("JM", "TM")}
        self.job_manager = None
        self.task_managers = {}
        self._settings = _SETTINGS | {
            "rest.port": self.url.rpartition(":")[2],
            "jobmanager.rpc.port": free_port(),
            "io.tmp.dirs": home / "tmp",
            "web.tmpdir": home / "tmp",
        }
        _install(home)

    def start_session(self, task_managers):
        self.job_manager = self._start("jobmanager.sh", "job-manager")
        for _ in range(task_managers):
            self.start_task_manager()
        until(lambda: self.slots() == 2 * task_managers, "the cluster is up")
        return self

    def start_application(self, *arguments):
        self.job_manager = self._start("standalone-job.sh", "job-manager", *arguments)

    def start_task_manager(self):
        name = f"task-manager-{len(self.task_managers)}"
        identity = f"taskmanager.resource-id={name}"
        self.task_managers[name] = self._start("taskmanager.sh", name, "-D", identity)

    def slots(self):
        return _overview(self.url).get("slots-total", 0)

    def is_running_a_job(self):
        assert self.job_manager.poll() is None, (self.home / "job-manager.log").read_text()[-6000:]
        return self.slots() and self._hosts("committer")

    def get(self, page):
        return web.get(f"{self.url}/{page}")

    def jobs(self, status):
        return [each["id"] for each in self.get("jobs")["jobs"] if each["status"] == status]

    def hosts(self, operator):
        """The task managers that run the tasks of an operator, once all of the job is running.

        Flink's picture of a job is up to 3 s old, so the job may commit and still seem to start.
        """
        return until(lambda: self._hosts(operator), "all tasks are running", pause=0.2)

    def cancel_jobs(self):
        for job in self.get("jobs/overview")["jobs"]:
            if job["end-time"] < 0:
                web.text(Request(f"{self.url}/jobs/{job['jid']}?mode=cancel", method="PATCH"))

    def _hosts(self, operator):
        tasks = [
            (vertex["name"], task)
            for job in self.jobs("RUNNING")
            for vertex in self.get(f"jobs/{job}")["vertices"]
            for task in self.get(f"jobs/{job}/vertices/{vertex['id']}")["subtasks"]
        ]
        running = all(task["status"] == "RUNNING" for _, task in tasks)
        return {task["taskmanager-id"] for name, task in tasks if running and operator in name}

    def _start(self, script, name, *arguments):
        settings = [
            word for each in self._settings.items() for word in ("-D", "{}={}".format(*each))
        ]
        command = [self.home / "bin" / script, "start-foreground", *settings, *arguments]
        log = self.home / f"{name}.log"
        return self.enter_context(running(command, log, cwd=self.home, env=self.environment))


@contextmanager
def older(folder):
    """The address of a job manager of Flink 1.20, which has no task manager."""
    port = free_port()
    folder.mkdir()
    settings = dict.fromkeys(_ADDRESSES, "127.0.0.1")
    settings |= {"rest.port": port, "jobmanager.rpc.port": free_port(), "web.tmpdir": folder}
    (folder / "config.yaml").write_text(yaml.safe_dump({k: str(v) for k, v in settings.items()}))
    jars = peer.flink_jars()
    main = "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint"
    command = [java.find(), *_JVM.split(), f"-Djava.io.tmpdir={folder}"]
    command += ["-cp", os.pathsep.join(map(str, jars)), main, "--configDir", folder]
    with running(command, folder / "job-manager.log"):
        until(lambda: _overview(f"http://127.0.0.1:{port}"), "Flink 1.20 is up")
        yield f"http://127.0.0.1:{port}"


def _overview(url):
    try:
        return web.get(f"{url}/overview")
    except OSError:
        return {}


def job_class_loaders(process):
    """How many the JVM has after a full collection."""
    for command in ("GC.run", "GC.run_finalization"):
        jdk.jcmd(process.pid, command)
    loaders = jdk.jcmd(process.pid, "VM.classloader_stats")
    assert "AppClassLoader" in loaders
    return loaders.count("ChildFirstClassLoader")


def _install(home):
    """The jars come with hudijoin, and the scripts and settings from the other half of PyFlink."""
    libraries = metadata.distribution("apache-flink-libraries")
    jars = Path(libraries.locate_file("pyflink"))
    # None of its Python is run, so any wheel will do.
    wheel = ["--python-version", "3.11", "--only-binary", ":all:"]
    scripts = maven.package("apache-flink", libraries.version, *wheel)
    for name in ("bin", "conf"):
        shutil.copytree(scripts / "pyflink" / name, home / name)
    for script in (home / "bin").iterdir():
        script.chmod(0o755)
    shutil.copy(jars / "bin/bash-java-utils.jar", home / "bin")
    for name in ("lib", "log", "plugins", "tmp"):
        (home / name).mkdir()
    for jar in (jars / "lib").iterdir():
        (home / "lib" / jar.name).symlink_to(jar)
