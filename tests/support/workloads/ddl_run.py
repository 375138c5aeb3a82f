"""Holds the job's verdicts on random ALTER TABLE statements against what they did in MySQL."""

import random
import sys
from collections import Counter
from dataclasses import dataclass, field

import pymysql

from support import servers
from support.database import Database, run_all
from support.judge import differences, judging
from support.workloads.alterations import SUMMER, Table

# As the job has each value, whatever digits the column's type adds.
READ = {
    "float": "{} * 1e0",
    "date": "CAST({} AS CHAR)",
    "time": "CAST({} AS TIME(6))",
    "datetime": "CAST(CAST({} AS DATETIME(6)) AS CHAR)",
    "timestamp": "CAST(CAST({} AS DATETIME(6)) AS CHAR)",
    "bit": "{} + 0",
    "year": "{} + 0",
}
TRIES_A_TABLE = 8


@dataclass
class Outcome:
    """`wrong` has what must not happen, and `needless` the stops at a change that did no harm."""

    counts: Counter = field(default_factory=Counter)
    wrong: list = field(default_factory=list)
    needless: list = field(default_factory=list)


def run(db, judge, version, statements, seed):
    """Only the statements that MySQL accepts count."""
    outcome, chance = Outcome(), random.Random(seed)
    db.run("SET sql_mode = ''; CREATE TABLE parent (id INT PRIMARY KEY)")
    db.run(SUMMER)
    with db.connect() as session:
        while outcome.counts.total() < statements:
            table = Table(chance)
            db.run("DROP TABLE IF EXISTS t")
            start = judge.end()
            script = [table.settings(version), table.create()]
            script += ["SET sql_mode = '', time_zone = '+00:00'", table.fill()]
            if _succeeds(session, script):
                judge.watch("t", table.used, table.unique, created_after=start)
                created = judge.follow("t")
                if fault := created["refusal"] or differences(created):
                    outcome.wrong.append((script, fault))
                else:
                    _alter(db, version, session, judge, table, script, outcome)
    return outcome


def _alter(db, version, session, judge, table, script, outcome):
    """Goes on with one table, and with the layout that was followed, up to the first stop."""
    before = _rows(db, table.used)
    for _ in range(TRIES_A_TABLE):
        step = [table.settings(version), table.alter()]
        if not _succeeds(session, step):
            continue
        script = script + step
        verdict = judge.follow("t")
        harmful = not verdict["fits"] or _rows(db, table.used) != before
        outcome.counts["harmful" if harmful else "harmless", bool(verdict["refusal"])] += 1
        if verdict["refusal"]:
            if not harmful:
                outcome.needless.append((script, verdict["refusal"]))
            return
        if fault := "a used value, row or key changed" if harmful else differences(verdict):
            outcome.wrong.append((script, fault))
            return


def _succeeds(session, statements):
    try:
        run_all(session, "; ".join(statements))
    except pymysql.MySQLError:
        session.ping(reconnect=False)
        return False
    return True


def _rows(db, used):
    types = {
        row["Field"].lower(): row["Type"].split("(")[0].split()[0] for row in db.query("DESC t")
    }
    values = (READ.get(types[name], "{}").format(name) + f" AS {name}" for name in used)
    return db.query(f"SELECT {', '.join(values)} FROM t ORDER BY id")


def main(statements, seed):
    failed = False
    for version in ("8.4", "5.7"):
        with (
            servers.mysql(version) as server,
            Database(server, "altered") as db,
            judging(db) as judge,
        ):
            outcome = run(db, judge, version, statements, seed)
        counts = outcome.counts
        print(
            f"MySQL {version}, seed {seed}: {counts.total()} statements.",
            f"Harmful: {counts['harmful', True]} stopped, {counts['harmful', False]} missed.",
            f"Harmless on these rows: {counts['harmless', False]} followed,",
            f"{counts['harmless', True]} stopped. Faults: {len(outcome.wrong)}.",
        )
        for script, fault in outcome.wrong:
            print(*script, fault, sep=";\n", end="\n\n")
        failed |= bool(outcome.wrong)
    return failed


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
