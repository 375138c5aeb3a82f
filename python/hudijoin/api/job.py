"""The job: what to write, and where."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Any

from hudijoin.api import arguments, folders
from hudijoin.api.arguments import Columns, Duration
from hudijoin.api.catalog import Glue, Hive, registration
from hudijoin.api.compaction import compact
from hudijoin.api.definition import Definition, Mirror, Write
from hudijoin.api.description import credentials, define
from hudijoin.api.folders import Folder, Location
from hudijoin.api.kafka import Kafka, Rejects
from hudijoin.api.launch import Tables, launch
from hudijoin.api.mysql import MySQL, key_columns, pattern
from hudijoin.api.references import References
from hudijoin.api.run import Run, status_of
from hudijoin.api.stream import HudiTable, Stream, inputs, require_stream, require_within_limits
from hudijoin.deploy import record
from hudijoin.errors import Error
from hudijoin.gateway import java, jvm
from hudijoin.gateway.decoding import decode
from hudijoin.results.bundle import Bundle
from hudijoin.results.check import Check, Finding
from hudijoin.results.plan import Plan
from hudijoin.results.status import Status
from hudijoin.results.verification import Verification

_MOST_BUCKETS = 4096
_MOST_LISTED = 1_000_000
_TABLE_TYPES = ("merge_on_read", "copy_on_write")

# While a command loads a job file, this collects the jobs that the file makes.
loading: ContextVar[list[Job] | None] = ContextVar("loading", default=None)


class SubmittedWhileLoading(BaseException):
    """Ends a job file at its own submit(). It is no Exception, so that the file cannot catch it."""


class Job:
    """A set of Hudi tables that are kept up to date together. Describing one starts nothing.

    >>> job = hj.Job("orders", warehouse="./lake", database="shop", commit_every="5s")
    >>> job.write(shop["orders"], "orders")

    Args:
        name: A job resumes by its name.
        warehouse: Tables go to `<warehouse>/<database>/<table>`. A path, or a URL on
            `hdfs://` or `s3a://`.
        database: The folder in the warehouse.
        commit_every: The time between checkpoints. Each that had changes makes a commit.
        parallelism: Tasks per step. It may differ from run to run.
        state: The folder of the job's record. By default `<warehouse>.hudijoin/<name>`.
        options: Raw Flink options.
        refill: With "auto", a table that has missed changes is read again by itself. With
            "manual" it is paused until a submit asks for that.
        refill_rate: The most rows a second that a refill or a backfill reads from a MySQL server.
        catalog: Where each table is registered, and its columns and partitions are kept current.
    """

    def __init__(
        self,
        name: str,
        warehouse: Location | None = None,
        database: str = "default",
        commit_every: Duration = "10s",
        parallelism: int = 1,
        state: Location | None = None,
        options: Mapping[str, object] | None = None,
        *,
        refill: str = "auto",
        refill_rate: int | None = None,
        catalog: Hive | Glue | None = None,
    ) -> None:
        if refill not in ("auto", "manual"):
            raise Error(f"refill={refill!r} is unknown.", 'use "auto" or "manual".')
        self._manual_refill = refill == "manual"
        self._refill_rate = None if refill_rate is None else arguments.refill_rate(refill_rate)
        self.name = arguments.folder_name(name, "job name")
        self._warehouse = None if warehouse is None else folders.folder(warehouse, "warehouse")
        self._database = arguments.folder_name(database, "database")
        self._commit_every = arguments.commit_every(commit_every)
        self._parallelism = arguments.parallelism(parallelism)
        self._state = None if state is None else folders.folder(state, "state")
        self._options = arguments.options(options)
        self._catalog = registration(catalog)
        self._writes: dict[str, Write] = {}
        self._mirrors: list[Mirror] = []
        # What its SQL script skips or ignores.
        self.notices: tuple[str, ...] = ()
        if (jobs := loading.get()) is not None:
            jobs.append(self)

    def write(
        self,
        stream: Stream,
        name: str,
        table_type: str = "merge_on_read",
        partition_by: str | list[str] | None = None,
        key: str | list[str] | None = None,
        path: Location | None = None,
        buckets: int | None = None,
        compaction: bool = True,
        retain: Duration = "1h",
        options: Mapping[str, object] | None = None,
        soft_delete: str | None = None,
        table_version: int | None = None,
        compact_within: Duration = "5m",
    ) -> None:
        """Keeps the Hudi table `name` equal to a stream.

        >>> job.write(orders.join(product, on="id"), "wide")

        Args:
            stream: What the table holds.
            name: The table's name in the job's database.
            table_type: "merge_on_read", or "copy_on_write", which rewrites a file for each change.
            partition_by: Columns of text, whole numbers, dates or booleans. A row moves with them.
            key: The key that you expect. It is derived from the stream, and refused if it differs.
            path: A folder outside the warehouse.
            buckets: File groups in each partition. The default grows with the size that its
                sources have when the table is created.
            compaction: Whether log files are merged into Parquet as the job runs.
            retain: How long replaced files stay for the queries of other tools.
            options: Raw `hoodie.*` options.
            soft_delete: A column to add. A deleted row then stays, with true in it.
            table_version: 8 by default, 6 for engines with Hudi 0.x, or 9. A table that exists
                keeps its own.
            compact_within: How long a change may be in log files alone, where Trino misses it.
        """
        require_stream(stream, "The first argument of write()")
        name = arguments.folder_name(name, "table name")
        require_within_limits(stream, name)
        if str(table_type).lower() not in _TABLE_TYPES:
            raise Error(
                f"Table {name} has the table_type {table_type!r}.",
                f"give {' or '.join(map(repr, _TABLE_TYPES))}.",
            )
        if soft_delete is not None and not isinstance(soft_delete, str):
            raise Error(
                f"soft_delete={soft_delete!r} is not a name.", 'name a column, as in "deleted".'
            )
        folder = self.table_path(name) if path is None else folders.folder(path, "path")
        for other in self._writes.values():
            nested = folders.holds(other.path, folder) or folders.holds(folder, other.path)
            if nested or other.name == name:
                raise Error(
                    f"Table {name} has the name or the folder of table {other.name}.",
                    "give each table its own.",
                )
        self._writes[name] = Write(
            name=name,
            path=folder,
            stream=stream,
            key=None if key is None else arguments.column_names(key, "key"),
            copy_on_write=table_type.lower() == "copy_on_write",
            partition_by=arguments.column_names(partition_by or [], "partition_by"),
            buckets=None if buckets is None else arguments.count(buckets, "buckets", _MOST_BUCKETS),
            compaction=arguments.flag(compaction, "compaction"),
            retain_millis=arguments.millis(retain, "retain", least=0),
            options=arguments.options(options),
            soft_delete=soft_delete,
            table_version=None if table_version is None else arguments.table_version(table_version),
            compact_within_millis=arguments.millis(compact_within, "compact_within", least=0),
            catalog=self._catalog,
        )
        for topic in inputs(stream):
            if isinstance(topic, Kafka) and topic.rejects is not None:
                self._write_rejects(topic.rejects, beside=folder)

    def mirror(
        self,
        db: MySQL,
        include: str | None = None,
        exclude: str | None = None,
        prefix: str = "",
        keys: Mapping[str, Columns] | None = None,
        **write_args: Any,
    ) -> None:
        """Writes each table of a database under its own name, those that are created later too.

        A `write` of the same name wins. A table that cannot be mirrored is listed, and skipped.

        >>> job.mirror(shop, exclude=r"tmp_.*")

        Args:
            db: The database.
            include: A regular expression for the whole of a table's name. By default, all.
            exclude: The same, for tables to leave out.
            prefix: Goes before the name of each Hudi table.
            keys: For tables with no primary key, columns that are unique and never NULL.
            **write_args: Those of `write`, but for `key` and `path`. They hold for each table.
        """
        if not isinstance(db, MySQL):
            raise Error("mirror() was given no database.", "give an hj.MySQL(), not one table.")
        if not isinstance(prefix, str) or not re.fullmatch(r"\w{0,30}", prefix):
            raise Error(
                f"prefix={prefix!r} is unfit.", "use up to 30 letters, digits and underscores."
            )
        if not isinstance(keys or {}, Mapping) or write_args.keys() & {"key", "path"}:
            raise Error(
                "mirror() takes no key= or path=, and its keys= go by table.",
                'give keys={"table": "column"}, or write() a table by itself.',
            )
        if self._warehouse is None:
            raise Error("mirror() has no folder for its tables.", "give the job a warehouse=.")
        table, model = db.table("*"), copy.copy(self)
        model._writes = {}
        model.write(table, "mirror", **write_args)
        self._mirrors.append(
            Mirror(
                include=None if include is None else pattern(include, "include"),
                exclude=None if exclude is None else pattern(exclude, "exclude"),
                prefix=prefix,
                keys={name: key_columns(key) for name, key in (keys or {}).items()},
                table=table,
                write=replace(
                    model._writes["mirror"], path=(self._warehouse / self._database).resolve()
                ),
            )
        )

    def _write_rejects(self, name: str, beside: Folder) -> None:
        if name not in self._writes or self._writes[name].stream != Rejects(name):
            path = None if self._warehouse else beside.with_name(name)
            self.write(Rejects(name), name, path=path, buckets=1)

    def read(self, name: str | None = None, *, path: Location | None = None) -> Stream:
        """A Hudi table's rows, then its later changes. Any job or tool may write it.

        >>> orders = job.read("orders")
        """
        if name is not None and path is None:
            return HudiTable(self.table_path(name))
        if path is not None and name is None:
            return HudiTable(folders.folder(path, "path"))
        raise Error("read() was given both a name and a path, or neither.", "give one of them.")

    def table_path(self, name: str) -> Folder:
        """The folder of a table of this job, or of its database.

        >>> hj.read_table(job.table_path("wide"))
        """
        if name in self._writes:
            return self._writes[name].path
        if self._warehouse is None:
            raise Error(
                f"Table {name} has no folder.", "give the job a warehouse=, or the table a path=."
            )
        folder = self._warehouse / self._database / arguments.folder_name(name, "table name")
        return folder.resolve()

    def submit(
        self,
        target: str | None = None,
        *,
        refill: Tables = False,
        rebuild: Tables = False,
        metrics: int | str | None = None,
        stall_after: Duration | None = None,
    ) -> Run:
        """Checks the job, then starts or resumes it, in this process's JVM or on a cluster.

        >>> with job.submit() as run:
        ...     run.wait_until_caught_up()

        Args:
            target: The address of a Flink session cluster, where the job then outlives Python.
            refill: Writes every row of the named tables again, and deletes the rows that
                their sources no longer have. True names all that read no topic.
            rebuild: First discards the named tables, those that read them, and their state.
                True names them all.
            metrics: Serves Prometheus on this port of loopback, or on "HOST:PORT".
            stall_after: How long a part may stand still before the run counts as stalled. By
                default 2 minutes, or 3 commit intervals if that is longer.
        """
        if (jobs := loading.get()) is not None:
            jobs[:] = [self]
            raise SubmittedWhileLoading
        job = self._definition()
        asked = launch(rebuild, refill, metrics, target)
        submitted = _call("submit", job, asked, _stall_millis(stall_after))
        return Run(submitted, self.notices, embedded=target is None)

    def check(self, target: str | None = None) -> Check:
        """Every problem that would keep the job from running, each with its fix. Changes nothing.

        >>> job.check().ok
        """
        job = self._definition()
        asked = launch(target=target)
        try:
            return decode(Check, _call("check", job, asked))
        except Error as no_jvm:
            return Check(False, [Finding.of(no_jvm)], [])

    def bundle(self, folder: Location) -> Bundle:
        """Checks the job, then writes what a cluster needs to run it without Python.

        >>> job.bundle("orders-bundle").variables
        """
        job, path = self._definition(), folders.local_path(folder, "The bundle's folder")
        made = _call("bundle", job, json.dumps([str(jar) for jar in java.jars()]))
        secrets = References()
        contents = {"folder": str(path), "job": made["job"], "secrets": secrets.template(job)}
        contents |= {"variables": list(secrets.variables), "jars": made["jars"]}
        jvm.call("writeBundle", json.dumps(contents))
        return Bundle(str(path), secrets.variables, made["notices"])

    def ddl(self) -> list[str]:
        """The Spark SQL statements that register each table in a metastore, where it lies.

        >>> for statement in job.ddl():
        ...     spark.sql(statement)
        """
        return list(_call("metastoreDdl", self._definition()))

    def plan(self, *, refill: Tables = False, rebuild: Tables = False) -> Plan:
        """What `submit` would do with each table. It changes nothing, and the job may be running.

        >>> job.plan().tables["wide"].action
        """
        job = self._definition()
        return decode(Plan, _call("plan", job, launch(rebuild, refill)))

    def status(self, stall_after: Duration | None = None) -> Status:
        """How the job is doing, whichever process runs it, or how its last run ended.

        >>> job.status().tables["wide"].lag_seconds
        """
        state, millis = self._definition().state, _stall_millis(stall_after)
        published = record.published_status(state, millis) if isinstance(state, Path) else None
        return status_of(published or jvm.call("status", self.name, str(state), millis))

    def stop(self, timeout: Duration = "15m") -> bool:
        """Has the job save and stop, whichever process runs it. Returns whether it was running."""
        state, millis = self._definition().state, arguments.millis(timeout, "timeout")
        return bool(jvm.call("stop", self.name, str(state), millis, str(timeout)))

    def compact(self, tables: str | list[str] | None = None) -> list[str]:
        """Merges all that is committed into Parquet now, and returns the names of the tables.

        A stopped job is resumed for the while.

        >>> job.compact("wide")

        Args:
            tables: By default, all that have log files and compaction.
        """
        return compact(self, self._definition(), tables)

    def _declare(self, name: str, declared: dict[str, object], catalog: Any) -> None:
        """Gives a table what only a SQL script says of it, its inputs and its catalog."""
        self._writes[name] = replace(self._writes[name], declared=declared, catalog=catalog)

    def verify(
        self,
        repair: bool = False,
        *,
        limit: int = 100,
        watch: Callable[[str, int], None] | None = None,
    ) -> Verification:
        """Compares each mirror with MySQL, and each other table with a batch join of its inputs.

        A stopped job whose tables differ may only be behind, so it is resumed for the while.

        >>> job.verify().tables["wide"].differences

        Args:
            repair: Mends what is found, by feeding rows through the job.
            limit: The most keys to list of each kind in each table. All are counted.
            watch: Is given the step and its count of rows, a few times a second.
        """
        job = self._definition()
        if type(limit) is not int or not 0 <= limit <= _MOST_LISTED:
            raise Error(
                f"limit={limit!r} is not a number of keys.", f"give one from 0 to {_MOST_LISTED:,}."
            )
        work = _call("verify", job, arguments.flag(repair, "repair"), limit)
        try:
            while step := work.call("next"):
                if watch is not None:
                    watch(step["step"], step["rows"])
            return decode(Verification, work.call("result"))
        finally:
            with suppress(Error):
                work.call("cancel")

    def _definition(self) -> Definition:
        writes = tuple(self._writes.values())
        if not writes and not self._mirrors:
            raise Error(f"Job {self.name} writes no table.", "add a job.write(stream, name).")
        # Beside the warehouse, since Hudi's catalog takes every folder in it for a database.
        beside = self._warehouse or writes[0].path
        return Definition(
            name=self.name,
            database=self._database,
            state=self._state or beside.with_name(f"{beside.name}.hudijoin") / self.name,
            commit_every_millis=self._commit_every,
            parallelism=self._parallelism,
            options=self._options,
            writes=writes,
            manual_refill=self._manual_refill,
            refill_rate=self._refill_rate,
            mirrors=tuple(self._mirrors),
        )


def _call(method: str, job: Definition, *more: object) -> Any:
    return jvm.call(method, define(job), credentials(job), *more)


def _stall_millis(stall_after: Duration | None) -> int:
    return 0 if stall_after is None else arguments.millis(stall_after, "stall_after")
