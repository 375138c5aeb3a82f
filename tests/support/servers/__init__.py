"""Real MySQL servers: in a container if a Docker engine answers, or else as a local process."""

import secrets
from contextlib import contextmanager

import docker
import pymysql
from testcontainers.core.container import DockerContainer

from hudijoin.demo.server import LIGHT, WITH_BINLOG, Server, free_port, throwaway
from support.polling import until


def mysql(version, *flags, binlog=True, files=None):
    """A later flag overrides an earlier one. `files` is a folder that the server must see."""
    flags = (*(WITH_BINLOG if binlog else ["--skip-log-bin"]), *flags)
    return _container(version, flags, files) if _docker_answers() else throwaway(version, flags)


def _docker_answers():
    try:
        return docker.from_env().ping()
    except docker.errors.DockerException:
        return False


@contextmanager
def _container(version, flags, files):
    server = Server(free_port(), secrets.token_hex(16))
    container = (
        DockerContainer(f"mysql:{version}")
        .with_env("MYSQL_ROOT_PASSWORD", server.password)
        .with_bind_ports(3306, ("127.0.0.1", server.port))
        .with_command([*LIGHT, *flags])
    )
    if files:
        container.with_volume_mapping(str(files), str(files))
    with container:
        until(lambda: _answers(server), "MySQL starts")
        yield server


def _answers(server):
    try:
        server.connect().close()
    except pymysql.OperationalError:
        return False
    return True
