"""A database of one test, which is also the oracle for its joins."""

import copy
from collections import Counter
from contextlib import contextmanager

import pymysql
from pymysql.constants import CLIENT

import hudijoin as hj
from support.polling import until

PASSWORD = "s3cret-ü&'%/"


class Database:
    """The job logs in as a user with only the grants that the docs ask for."""

    def __init__(self, server, name):
        self.server = server
        self.name = name
        self.url = f"mysql://{name}@127.0.0.1:{server.port}/{name}"
        self.source = hj.MySQL(self.url, password=PASSWORD)
        self.environment = {"SHOP_URL": self.url, "SHOP_PASSWORD": PASSWORD}
        self._connection = self.connect(use=False)
        self.run(f"CREATE DATABASE {name}; USE {name}")
        self.query(f"CREATE USER {name} IDENTIFIED BY %s", PASSWORD)
        self.run(f"GRANT SELECT ON {name}.* TO {name}")
        self.run(f"GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {name}")

    def on(self, replica):
        """The same database on another server."""
        twin = copy.copy(self)
        twin.server = replica
        twin._connection = twin.connect()
        return twin

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._connection.close()

    def __getitem__(self, table):
        return self.source[table]

    def connect(self, use=True):
        return pymysql.connect(
            host="127.0.0.1",
            port=self.server.port,
            user="root",
            password=self.server.password,
            database=self.name if use else None,
            autocommit=True,
            client_flag=CLIENT.MULTI_STATEMENTS,
            init_command="SET time_zone = '+00:00'",
        )

    def run(self, statements):
        run_all(self._connection, statements)

    def run_apart(self, statements):
        """In a session of its own."""
        with self.connect() as connection:
            run_all(connection, statements)

    def query(self, sql, *values):
        with self._connection.cursor(pymysql.cursors.DictCursor) as cursor:
            cursor.execute(sql, values or None)
            return list(cursor.fetchall())

    def fill(self, table, count, values):
        """Inserts `count` rows. `values` are SQL expressions of n, which runs from 1."""
        digit = " UNION ALL ".join(f"SELECT {each} AS d" for each in range(10))
        places = range(len(str(count - 1)))
        self.run(
            f"INSERT INTO {table} SELECT {values} FROM (SELECT 1 + "
            + " + ".join(f"p{place}.d * {10**place}" for place in places)
            + " AS n FROM "
            + ", ".join(f"({digit}) p{place}" for place in places)
            + f") numbers WHERE n <= {count} ORDER BY n; ANALYZE TABLE {table}"
        )

    def fill_in_chunks(self, table, count, values, rows):
        """Has MySQL report rows so wide that a chunk of the snapshot takes about `rows`."""
        # First, since an insert would queue a recount that nothing can call off.
        self.run(f"ALTER TABLE `{table}` STATS_AUTO_RECALC = 0")
        self.fill(table, count, values)
        self.run(
            f"UPDATE mysql.innodb_table_stats SET n_rows = {rows}, clustered_index_size = 2048"
            f" WHERE database_name = DATABASE() AND table_name = '{table}'; FLUSH TABLE `{table}`"
        )

    def binlog_connections(self):
        rows = self.query(
            "SELECT id FROM information_schema.PROCESSLIST WHERE user = %s AND command LIKE %s",
            self.name,
            "Binlog%",
        )
        return {row["id"] for row in rows}

    def drop_binlog_connections(self):
        for connection in self.binlog_connections():
            self.run(f"KILL {connection}")

    def purge_binlog(self):
        """All but the newest file. MySQL keeps one until it notices that its reader has gone."""

        def is_purged():
            newest = self.query("SHOW BINARY LOGS")[-1]["Log_name"]
            self.query("PURGE BINARY LOGS TO %s", newest)
            return len(self.query("SHOW BINARY LOGS")) == 1

        until(is_purged, "the binlog is purged")

    @contextmanager
    def setting(self, **variables):
        """Sets global variables for a while."""
        before = {name: self.query(f"SELECT @@global.{name} AS v")[0]["v"] for name in variables}
        try:
            for name, value in variables.items():
                self.query(f"SET GLOBAL {name} = %s", value)
            yield
        finally:
            for name, value in before.items():
                self.query(f"SET GLOBAL {name} = %s", value)

    @contextmanager
    def logging(self):
        """Gives a function that returns the statements which the job's user has sent so far."""

        def statements():
            rows = self.query(
                "SELECT CONVERT(argument USING utf8mb4) AS text FROM mysql.general_log"
                " WHERE user_host LIKE %s",
                f"{self.name}[%",
            )
            return [row["text"] for row in rows]

        with self.setting(log_output="TABLE", general_log=1):
            yield statements

    def assert_equals(self, sql, path, without=()):
        rows = hj.read_table(path).drop_columns(without).to_pylist()
        assert_same_rows(rows, self.query(sql), path.name)


def run_all(connection, statements):
    with connection.cursor() as cursor:
        cursor.execute(statements)
        while cursor.nextset():
            pass


def assert_verified(job):
    differing = [table for table in job.verify().tables.values() if not table.equal]
    assert not differing, differing


def assert_same_rows(actual, expected, what):
    """As bags, so that a row which is there twice fails too."""
    have, want = (
        Counter(tuple(sorted(row.items())) for row in rows) for rows in (actual, expected)
    )
    missing, extra = list(want - have), list(have - want)
    assert (missing[:3], extra[:3]) == ([], []), (
        f"{what} lacks {len(missing)} of {len(expected)} rows, and has {len(extra)} too many: "
        f"{missing[:3]}, {extra[:3]}"
    )
