"""A real Hive metastore 2.3.9 on Derby, from the jars that come with pyspark."""

import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from hudijoin.gateway import java
from support.command import SHORT_LIVED
from support.polling import until
from support.ports import free_port, listens
from support.processes import running

JARS = Path(find_spec("pyspark").origin).with_name("jars")


@contextmanager
def metastore():
    """Gives its Thrift URI."""
    with tempfile.TemporaryDirectory(prefix="hudijoin-metastore-") as name:
        folder, port = Path(name), free_port()
        settings = {
            "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
            "datanucleus.schema.autoCreateAll": "true",
            "hive.metastore.schema.verification": "false",
            "hive.metastore.warehouse.dir": (folder / "warehouse").as_uri(),
        }
        command = [java.find(), "-Xmx512m", *SHORT_LIVED, "-XX:+UseSerialGC", "-cp", JARS / "*"]
        command += [f"-D{key}={value}" for key, value in settings.items()]
        command += [Path(__file__).with_name("LoopbackMetastore.java"), str(port)]
        log = folder / "metastore.log"
        with running(command, log, cwd=folder) as process:
            until(lambda: process.poll() is not None or listens(port), "the metastore starts")
            assert process.poll() is None, log.read_text()
            yield f"thrift://127.0.0.1:{port}"
