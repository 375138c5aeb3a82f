"""Looks at everything outside a job before it starts. Writes nothing."""

import os
from dataclasses import dataclass
from pathlib import Path

from hudijoin.api.definition import Definition
from hudijoin.api.folders import Folder
from hudijoin.api.mysql import Login, MySQLTable
from hudijoin.errors import Error
from hudijoin.gateway import java
from hudijoin.preflight import catalog, server_rules, table_rules
from hudijoin.results.findings import Finding, Findings


@dataclass(frozen=True)
class Cascades:
    """The actions of foreign keys that a job need not carry out.

    Attributes:
        logged: All, since the server logs the rows that they change.
        keys: Those of the keys with these names.
        tables: All that reach these tables.
    """

    logged: bool
    keys: list[str]
    tables: list[str]

    @staticmethod
    def of(server: catalog.Catalog, tables: list[MySQLTable]) -> "Cascades":
        accepted = {str(table): table.accepted_cascades for table in tables}
        named = [keys for keys in accepted.values() if isinstance(keys, frozenset)]
        return Cascades(
            logged=table_rules.logs_cascades(server),
            keys=sorted({key for keys in named for key in keys}),
            tables=[table for table, keys in accepted.items() if keys is True],
        )


@dataclass(frozen=True)
class Server:
    """A MySQL server as it was found. Its id names its source in saved state.

    Attributes:
        tls: The login's mode, with "preferred" settled.
        caseless: Whether it reads the names of tables without regard to case.
    """

    id: str
    uuid: str
    login: Login
    tables: tuple[catalog.Table, ...]
    tls: str
    caseless: bool
    spared: Cascades
    warnings: tuple[Finding, ...]


def inspect(job: Definition) -> list[Server]:
    """Returns the job's servers, or raises one error with every problem that it met."""
    findings = Findings()
    servers = survey(job, findings)
    findings.raise_problems()
    return servers


def survey(job: Definition, findings: Findings) -> list[Server]:
    """Notes every problem, and returns the servers that answer with the tables that they have."""
    for folder in (job.state, *(write.path for write in job.writes)):
        with findings.noting():
            _require_writable(folder)
    with findings.noting():
        java.find()
    servers = []
    for number, (login, tables) in enumerate(job.mysql_tables().items(), start=1):
        with findings.noting(), catalog.connect(login) as server:
            servers.append(_server(f"mysql-{number}", server, tables, findings))
    return servers


def _server(
    id: str, server: catalog.Catalog, named: list[MySQLTable], findings: Findings
) -> Server:
    server_rules.require_supported(server)
    earlier = len(findings.warnings)
    tables = table_rules.Tables(server, findings)
    found = []
    for table in named:
        with findings.noting():
            found.append(tables.examine(table))
    rows = sum(table.estimated_rows for table in found)
    server_rules.examine(server, tables.databases, rows, findings)
    return Server(
        id=id,
        uuid=server.settings["server_uuid"],
        login=server.login,
        tables=tuple(found),
        tls=server.tls,
        caseless=server.caseless,
        spared=Cascades.of(server, named),
        warnings=tuple(findings.warnings[earlier:]),
    )


def _require_writable(folder: Folder) -> None:
    """The JVM looks at HDFS and S3."""
    if not isinstance(folder, Path):
        return
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        cause = "is a file, not a folder"
    elif not os.access(nearest, os.W_OK | os.X_OK):
        cause = "is not writable by this user"
    else:
        return
    raise Error(
        f"The job must write under {nearest}, which {cause}.",
        "choose another warehouse (or state=), or make that a folder that this user can write.",
    )
