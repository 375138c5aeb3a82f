"""Plays scenario A from one SQL script on hudijoin and on the peer, and compares their rows."""

import re
import sys
import tempfile
from pathlib import Path

import hudijoin as hj
from hudijoin import sql
from support import scripts, servers
from support.command import ROOT
from support.database import Database
from support.servers import peer

_SET_UP = (ROOT / "examples/scenario_a.sql").read_text().split("\n\n")[0]
_JOIN = "SELECT id, name, num FROM orders JOIN product USING (id)"
_STEPS = (
    "DO 0",
    "INSERT INTO orders VALUES (2, 13)",
    "INSERT INTO product VALUES (2, 'door')",
    "INSERT INTO orders VALUES (3, 33); INSERT INTO product VALUES (4, 'flowers')",
    "INSERT INTO product VALUES (3, 'screen')",
)


def for_the_peer(script):
    """Adds what the peer needs: USE CATALOG, checkpoints and options of its Hudi tables."""
    script = re.sub(
        r"(?i)create catalog (\w+)[^;]*;",
        r"\g<0>\nUSE CATALOG \1;\nSET 'execution.checkpointing.interval' = '2s';",
        script,
    )
    # Its Hudi catalog holds no table of another connector.
    script = re.sub(r"(?i)create table(?=[^;]*'mysql-cdc')", "CREATE TEMPORARY TABLE", script)
    options = "'read.start-commit' = 'earliest', 'read.streaming.check-interval' = '1'"
    return re.sub(r"'connector'\s*=\s*'hudi'", rf"\g<0>, {options}, {peer.HUDI_OPTIONS}", script)


def compare(db, script, folder):
    """Gives each step with the rows that both have after it."""
    db.run(_SET_UP)
    script = scripts.pointed_at(db, script)
    (folder / "job.sql").write_text(scripts.with_options(script, {"catalog.path": folder / "ours"}))
    (folder / "theirs").mkdir()
    theirs = for_the_peer(scripts.with_options(script, {"catalog.path": folder / "theirs"}))

    def rows(side):
        return _in_order(hj.read_table(folder / side / "shop/wide").to_pylist())

    with sql.load(folder / "job.sql").submit() as run, peer.running(theirs, folder) as other:
        for step in _STEPS:
            db.run(step)
            run.wait_until_caught_up(timeout=120)
            ours = rows("ours")
            assert ours == _in_order(db.query(_JOIN)), f"hudijoin has {ours}"
            other.until(lambda ours=ours: rows("theirs") == ours, f"the peer has {ours}")
            yield step, ours


def _in_order(rows):
    return sorted((row["id"], row["name"], row["num"]) for row in rows)


if __name__ == "__main__":
    text = Path(sys.argv[1]).read_text(encoding="utf-8-sig")
    with (
        servers.mysql(peer.MYSQL) as server,
        Database(server, "shop") as database,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for statements, both in compare(database, text, Path(scratch)):
            print(f"{statements}\n  hudijoin, the peer and MySQL: {both}", flush=True)
