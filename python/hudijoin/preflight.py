"""Looks at everything outside a job before it starts. Writes nothing."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hudijoin import catalog, java
from hudijoin.definition import Definition
from hudijoin.errors import Error, raise_all
from hudijoin.folders import Folder
from hudijoin.mysql import Login, MySQLTable


@dataclass(frozen=True)
class Server:
    """A MySQL server as it was found. Its id names its source in saved state."""

    id: str
    uuid: str
    login: Login
    tables: tuple[catalog.Table, ...]


def inspect(job: Definition) -> list[Server]:
    """Returns the job's servers, or raises one error with every problem that it met."""
    problems = list(_unwritable([job.state, *(write.path for write in job.writes)]))
    try:
        java.find()
    except Error as problem:
        problems.append(problem)
    servers = []
    for number, (login, tables) in enumerate(job.mysql_tables().items(), start=1):
        try:
            servers.append(_server(f"mysql-{number}", login, tables, problems))
        except Error as problem:
            problems.append(problem)
    raise_all(problems)
    return servers


def _server(id: str, login: Login, tables: list[MySQLTable], problems: list[Error]) -> Server:
    with catalog.connect(login) as server:
        found = []
        for table in tables:
            try:
                found.append(server.table(table))
            except Error as problem:
                problems.append(problem)
        problems.extend(server.setting_problems())
        return Server(id, server.uuid(), login, tuple(found))


def _unwritable(folders: list[Folder]) -> Iterable[Error]:
    for folder in (each for each in folders if isinstance(each, Path)):
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            cause = "is a file, not a folder"
        elif not os.access(nearest, os.W_OK | os.X_OK):
            cause = "is not writable by this user"
        else:
            continue
        yield Error(
            f"The job must write under {nearest}, which {cause}.",
            "choose another warehouse (or state=), or make that a folder that this user can write.",
        )
