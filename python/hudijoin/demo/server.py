"""A real MySQL server as a local process, for the demo and the tests."""

import getpass
import secrets
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pymysql

from hudijoin.demo import install
from hudijoin.errors import Error

_START_SECONDS = 60

WITH_BINLOG = (
    "--server-id=1",
    "--log-bin=binlog",
    "--binlog-format=ROW",
    "--gtid-mode=ON",
    "--enforce-gtid-consistency=ON",
)

# Its data is thrown away, so it need not survive a crash.
LIGHT = (
    "--character-set-server=utf8mb4",
    "--innodb-flush-log-at-trx-commit=0",
    "--sync-binlog=0",
    "--performance-schema=OFF",
    "--loose-mysqlx=OFF",
)


@dataclass(frozen=True)
class Server:
    """A server on loopback, and its root password."""

    port: int
    password: str = field(repr=False)

    def connect(self, database: str | None = None) -> "pymysql.Connection[Any]":
        return pymysql.connect(
            host="127.0.0.1",
            port=self.port,
            user="root",
            password=self.password,
            database=database,
            autocommit=True,
        )


@contextmanager
def throwaway(
    version: str = "8.4", flags: tuple[str, ...] = WITH_BINLOG, uuid: str | None = None
) -> Iterator[Server]:
    """Starts an empty server, and removes it with its data afterwards. `uuid` is its identity."""
    prefix = install.mysql(version)
    with tempfile.TemporaryDirectory(prefix="hudijoin-mysql-") as folder:
        log = Path(folder, "error.log")
        mysqld = [
            str(prefix / "bin/mysqld"),
            "--no-defaults",
            f"--user={getpass.getuser()}",
            f"--basedir={prefix}",
            f"--datadir={folder}/data",
            f"--log-error={log}",
            # Without it, 5.7 has no text for its errors.
            *([f"--lc-messages-dir={prefix}/share/mysql"] if version == "5.7" else []),
        ]
        if subprocess.run([*mysqld, "--initialize-insecure"]).returncode != 0:
            raise _failed(log)
        if uuid is not None:
            Path(folder, "data/auto.cnf").write_text(f"[auto]\nserver-uuid={uuid}\n")
        port = free_port()
        address = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        with subprocess.Popen([*mysqld, *address, *LIGHT, *flags]) as process:
            try:
                yield _secure(Server(port, ""), process, log)
            finally:
                process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _secure(server: Server, process: "subprocess.Popen[bytes]", log: Path) -> Server:
    """Waits for the server, and gives root a password."""
    password = secrets.token_hex(16)
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with server.connect() as connection, connection.cursor() as cursor:
                cursor.execute("ALTER USER USER() IDENTIFIED BY %s", [password])
                return Server(server.port, password)
        except pymysql.OperationalError:
            time.sleep(0.05)
    raise _failed(log)


def _failed(log: Path) -> Error:
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    return Error("The throwaway MySQL did not start.\n" + "\n".join(lines[-5:]))
