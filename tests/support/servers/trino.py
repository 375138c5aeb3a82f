"""A real Trino with its Hudi connector, over the tables of a Hive metastore."""

import json
import os
import tempfile
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from hudijoin.demo import install
from support.command import SHORT_LIVED
from support.polling import until
from support.ports import free_port
from support.processes import running
from support.servers import maven

# Each release, with the table versions that it reads.
RELEASES = {"434": (6,), "483": (6, 8, 9)}

_JAVA_OPTIONS = ("-Xmx3g", *SHORT_LIVED, "-Duser.timezone=UTC", "-Dfile.encoding=UTF-8")
_HEADERS = {
    "X-Trino-User": "reader",
    "X-Trino-Catalog": "hudi",
    # Without this it rounds each timestamp in a result to milliseconds.
    "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
}


@contextmanager
def trino(release, metastore):
    """Gives a function from a query to its rows, with the values as Trino's JSON has them."""
    with tempfile.TemporaryDirectory(prefix="hudijoin-trino-") as name:
        folder, port = Path(name), free_port()
        start = _packaged if release == "434" else _embedded
        log = folder / "trino.log"

        def query(sql):
            return _query(f"http://127.0.0.1:{port}/v1/statement", sql)

        def answers():
            assert process.poll() is None, log.read_text()[-6000:]
            with suppress(OSError, AssertionError):
                return query("SHOW SCHEMAS")

        with running(start(release, folder, port, metastore), log, cwd=folder) as process:
            until(answers, "Trino starts", pause=0.5)
            yield query


def _embedded(release, folder, port, metastore):
    """Maven has the libraries of a recent Trino, which need a recent Java, but not its server."""
    root, *parts = (
        f"io.trino:trino-{each}:{release}" for each in ("root", "main", "testing", "hudi", "hdfs")
    )
    jars = maven.jars(*parts, managed_by=root)
    return [
        install.package("openjdk-25", "openjdk=25") / "bin/java",
        *_JAVA_OPTIONS,
        "--add-modules=jdk.incubator.vector",
        f"-Djava.io.tmpdir={folder}",
        *("-cp", os.pathsep.join(map(str, jars))),
        Path(__file__).with_name("LoopbackTrino.java"),
        *(str(port), metastore),
    ]


def _packaged(release, folder, port, metastore):
    """conda-forge's server, with its own Java."""
    home = install.package(f"trino-server-{release}", f"trino-server={release}")
    server = home / "opt/trino-server"
    (folder / "plugin").mkdir()
    (folder / "plugin/hudi").symlink_to(server / "plugin/hudi")
    (folder / "etc/catalog").mkdir(parents=True)
    (folder / "etc/catalog/hudi.properties").write_text(
        f"connector.name=hudi\nhive.metastore.uri={metastore}\n"
    )
    settings = {
        "node.environment": "test",
        "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1",
        "http-server.http.port": port,
        "discovery.uri": f"http://127.0.0.1:{port}",
    }
    (folder / "etc/config.properties").write_text(
        "".join(f"{key}={value}\n" for key, value in settings.items())
    )
    return [
        home / "bin/java",
        *_JAVA_OPTIONS,
        "-Djdk.attach.allowAttachSelf=true",
        "-Dconfig=etc/config.properties",
        *("-cp", server / "lib/*", "io.trino.server.TrinoServer"),
    ]


def _query(url, sql):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request, rows = urllib.request.Request(url, sql.encode(), _HEADERS), []
    while request:
        with opener.open(request, timeout=120) as response:
            page = json.load(response)
        assert "error" not in page, page["error"]["message"]
        for values in page.get("data", ()):
            names = (column["name"] for column in page["columns"])
            rows.append(dict(zip(names, values, strict=True)))
        request = "nextUri" in page and urllib.request.Request(page["nextUri"], None, _HEADERS)
    return rows
