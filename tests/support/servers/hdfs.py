"""A real HDFS: a name node and a data node, each a local process."""

import os
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hudijoin.gateway import java
from support import web
from support.command import SHORT_LIVED
from support.polling import until
from support.ports import free_port
from support.processes import running
from support.servers import maven

_SERVER = "org.apache.hadoop.hdfs.server"


@dataclass(frozen=True)
class Hdfs:
    """`settings` is a folder for HADOOP_CONF_DIR."""

    url: str
    settings: Path


@contextmanager
def hdfs():
    jars = maven.jars("org.apache.hadoop:hadoop-client-minicluster:3.4.2")
    with tempfile.TemporaryDirectory(prefix="hudijoin-hdfs-") as name, ExitStack() as stack:
        folder = Path(name)
        port, web_port = free_port(), free_port()
        server = Hdfs(f"hdfs://127.0.0.1:{port}", folder / "settings")
        _configure(server, folder, web_port)
        run = [java.find(), "-Xmx256m", *SHORT_LIVED, "-XX:+UseSerialGC"]
        run += ["-cp", os.pathsep.join(map(str, [server.settings, *jars]))]
        subprocess.run([*run, f"{_SERVER}.namenode.NameNode", "-format"], check=True)
        for node in ("namenode.NameNode", "datanode.DataNode"):
            stack.enter_context(running([*run, f"{_SERVER}.{node}"], folder / f"{node}.log"))
        until(lambda: _has_a_data_node(web_port), "HDFS starts")
        yield server


def _has_a_data_node(port):
    query = "qry=Hadoop:service=NameNode,name=FSNamesystemState"
    try:
        (state,) = web.get(f"http://127.0.0.1:{port}/jmx?{query}")["beans"]
    except (OSError, ValueError):
        return False
    return state["NumLiveDataNodes"] == 1 and state["CapacityRemaining"] > 0


def _configure(server, folder, web_port):
    files = {
        "core-site.xml": {"fs.defaultFS": server.url, "hadoop.tmp.dir": folder},
        "hdfs-site.xml": {
            "dfs.replication": 1,
            "dfs.namenode.http-address": f"127.0.0.1:{web_port}",
            "dfs.namenode.datanode.registration.ip-hostname-check": "false",
            "dfs.datanode.hostname": "127.0.0.1",
            **{f"dfs.datanode.{kind}address": "127.0.0.1:0" for kind in ("", "http.", "ipc.")},
        },
    }
    server.settings.mkdir()
    for name, settings in files.items():
        properties = "".join(
            f"<property><name>{key}</name><value>{value}</value></property>"
            for key, value in settings.items()
        )
        (server.settings / name).write_text(f"<configuration>{properties}</configuration>")
