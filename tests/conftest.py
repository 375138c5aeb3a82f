import itertools

import pytest

import hudijoin as hj
from support import broker, servers
from support.command import Commands
from support.database import Database
from support.hdfs import hdfs as start_hdfs
from support.s3 import s3 as start_s3

_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def server():
    # Not in UTC, so that every test would notice a shifted time.
    with servers.mysql("8.4", "--default-time-zone=+08:00") as running:
        yield running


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


@pytest.fixture
def new_job(tmp_path):
    def make(name="job", **arguments):
        return hj.Job(name, warehouse=tmp_path / "lake", database="shop", **arguments)

    return make


@pytest.fixture
def cli(tmp_path):
    with Commands(tmp_path) as commands:
        yield commands
