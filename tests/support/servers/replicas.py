"""A MySQL primary and its replica behind one address."""

from contextlib import ExitStack, contextmanager
from dataclasses import replace

import hudijoin as hj
from hudijoin.demo.server import WITH_BINLOG, throwaway
from support.database import PASSWORD, Database
from support.polling import until
from support.servers.link import Link


class Pair:
    """`primary` and `replica` are one database on each server. `source` uses the address."""

    def __init__(self, primary, replica, link):
        self.primary, self.replica, self.link = primary, replica, link
        self.url = primary.url.replace(f":{primary.server.port}/", f":{link.port}/")
        self.source = hj.MySQL(self.url, PASSWORD)

    def sync(self):
        executed = self.primary.query("SELECT @@gtid_executed AS gtids")[0]["gtids"]
        waited = self.replica.query("SELECT WAIT_FOR_EXECUTED_GTID_SET(%s, 60) AS late", executed)
        assert waited == [{"late": 0}], self.replica.query("SHOW REPLICA STATUS")

    def promote(self, *, whole=True):
        """Connections that are open stay with the old primary, which replicates if `whole`."""
        self.primary.run("SET GLOBAL super_read_only = ON")
        if whole:
            self.sync()
        self.replica.run("STOP REPLICA; RESET REPLICA ALL; SET GLOBAL read_only = OFF")
        self.primary, self.replica = self.replica, self.primary
        self.link.target_port = self.primary.server.port
        if whole:
            with self.replica.server.connect() as connection:
                _replicate(connection, self.primary.server)


def _replicate(connection, source):
    with connection.cursor() as cursor:
        cursor.execute(
            "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %s,"
            " SOURCE_USER = 'root', SOURCE_PASSWORD = %s, SOURCE_AUTO_POSITION = 1,"
            " GET_SOURCE_PUBLIC_KEY = 1",
            (source.port, source.password),
        )
        cursor.execute("START REPLICA")


@contextmanager
def pair(version="8.4"):
    """The replica has a GTID of its own, as many have."""
    with ExitStack() as stack:
        first = stack.enter_context(throwaway(version))
        second = stack.enter_context(throwaway(version, (*WITH_BINLOG, "--server-id=2")))
        primary = stack.enter_context(Database(first, "shop"))
        with second.connect() as connection, connection.cursor() as cursor:
            # Or its first password would reach the other server after a promotion.
            cursor.execute("RESET MASTER" if version == "8.0" else "RESET BINARY LOGS AND GTIDS")
            cursor.execute("CREATE DATABASE own")
            _replicate(connection, first)
            until(lambda: cursor.execute("SHOW DATABASES LIKE 'shop'"), "the replica follows")
        replica = stack.enter_context(primary.on(replace(second, password=first.password)))
        yield Pair(primary, replica, stack.enter_context(Link(first.port)))
