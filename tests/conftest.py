import itertools
import os
import signal
from contextlib import ExitStack

import pytest

import hudijoin as hj
from hudijoin.cli.job_file import load
from support import servers
from support.command import SHORT_LIVED, Commands
from support.database import Database
from support.servers import broker
from support.servers.certificates import write_certificates
from support.servers.hdfs import hdfs as start_hdfs
from support.servers.metastore import metastore as start_metastore
from support.servers.s3 import s3 as start_s3
from support.servers.sync_tool import sync_tool

_numbers = itertools.count(1)

os.environ.setdefault("HUDIJOIN_JAVA_OPTIONS", " ".join(SHORT_LIVED))
# A shell has its background jobs ignore it, and a test of Ctrl-C would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def server():
    # Not in UTC, so that every test would notice a shifted time.
    with servers.mysql("8.4", "--default-time-zone=+08:00") as running:
        yield running


@pytest.fixture(scope="session")
def server_5_7():
    with servers.mysql(
        "5.7", "--default-time-zone=-03:30", "--lower-case-table-names=1"
    ) as running:
        yield running


@pytest.fixture(scope="session")
def server_8_0():
    """It has no GTIDs and no TLS, and tests may reset its binlog."""
    with servers.mysql(
        "8.0", "--default-time-zone=+13:00", "--gtid-mode=OFF", "--skip-ssl"
    ) as running:
        yield running


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    folder.chmod(0o755)
    for authority in ("ours", "theirs"):
        write_certificates(folder, authority)
    return folder


@pytest.fixture(scope="session")
def own_server(certificates):
    """For what only a restart can set: our certificate, and what its binlog leaves out."""
    flags = [f"--ssl-{part}={certificates}/ours-{part}.pem" for part in ("ca", "cert", "key")]
    flags += ["--binlog-ignore-db=unlogged", "--log-replica-updates=OFF"]
    with servers.mysql("8.4", *flags, files=certificates) as running:
        yield running


@pytest.fixture
def db_on(request):
    """Makes a database on the shared server of a version."""
    names = {"5.7": "server_5_7", "8.0": "server_8_0", "8.4": "server"}
    with ExitStack() as stack:
        yield lambda version: stack.enter_context(
            Database(request.getfixturevalue(names[version]), f"shop{next(_numbers)}")
        )


@pytest.fixture
def db(server):
    with Database(server, f"shop{next(_numbers)}") as database:
        yield database


@pytest.fixture(scope="session")
def kafka():
    with broker.kafka() as running:
        yield running


@pytest.fixture(scope="module")
def hdfs():
    with start_hdfs() as running:
        yield running


@pytest.fixture(scope="module")
def s3():
    with start_s3() as running:
        yield running


@pytest.fixture(scope="session")
def metastore():
    """Its Thrift URI. Each test keeps to databases of its own."""
    with start_metastore() as uri:
        yield uri


@pytest.fixture(scope="session")
def hive(metastore):
    with sync_tool(metastore) as tool:
        yield tool


@pytest.fixture
def new_job(tmp_path):
    def make(name="job", **arguments):
        return hj.Job(name, warehouse=tmp_path / "lake", database="shop", **arguments)

    return make


@pytest.fixture
def cli(tmp_path):
    with Commands(tmp_path) as commands:
        yield commands


@pytest.fixture
def job_file(db, cli, monkeypatch):
    """Writes job.py for the command line, and gives the same job to this process."""

    def write(body):
        cli.job_file(db, body)
        monkeypatch.chdir(cli.folder)
        for name, value in db.environment.items():
            monkeypatch.setenv(name, value)
        return load(cli.folder / "job.py")

    return write
