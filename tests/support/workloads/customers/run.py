"""Runs both examples side by side, kills and rescales them, and compares them with MySQL."""

import json
import shutil
import sys
import tempfile
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import hudijoin as hj
from support import lake, servers
from support.command import ROOT, Commands
from support.database import Database, assert_same_rows
from support.workloads.customers.changes import ExampleShop

WIDE = """
SELECT c.*,
  (SELECT SUM(amount) FROM payment JOIN orders o ON o.id = order_id WHERE customer_id = c.id)
    AS total_paid,
  latest.id AS last_order_id,
  latest.placed_at AS last_order_at,
  (SELECT GROUP_CONCAT(DISTINCT k.name ORDER BY k.name SEPARATOR '|')
   FROM orders o
   JOIN order_line l ON l.order_id = o.id
   JOIN product p ON p.id = l.product_id
   JOIN category k ON k.code = p.category_code
   WHERE o.customer_id = c.id) AS categories
FROM customer c
LEFT JOIN LATERAL (
  SELECT id, placed_at FROM orders WHERE customer_id = c.id ORDER BY placed_at DESC, id DESC LIMIT 1
) latest ON TRUE
"""


class Example:
    """One of the two files as it is, but for the server's address and the parallelism."""

    def __init__(self, name, db, cli):
        self.name, self._db, self._cli = name, db, cli
        cli.environment |= db.environment
        self._submit = None

    def start(self, tasks, *flags):
        text = (ROOT / "examples" / self.name).read_text()
        if self.name.endswith(".sql"):
            text = f"SET 'parallelism.default' = '{tasks}';\n{text}"
            edits = {
                "'port' = '3306'": f"'port' = '{self._db.server.port}'",
                "'username' = 'cdc'": f"'username' = '{self._db.name}'",
                "'database-name' = 'shop'": f"'database-name' = '{self._db.name}'",
            }
        else:
            edits = {"commit_every=": f"parallelism={tasks}, commit_every="}
        for old, new in edits.items():
            assert old in text, f"{self.name} lacks {old}"
            text = text.replace(old, new)
        (self._cli.folder / self.name).write_text(text)
        self._submit = self._cli.start("submit", self.name, *flags)

    def commits(self):
        wide = self._tables().get("customer_wide")
        return set(lake.writes(wide) if wide else ())

    def until_it_commits(self, earlier):
        self._submit.until(lambda: self.commits() - earlier, f"{self.name} commits", pause=0.2)

    def kill(self):
        self._submit.kill_jvm()

    def compare(self):
        """Once it has ended by itself. Gives the number of rows in each table."""
        self._submit.ends_with(0)
        sizes = {}
        for name, path in self._tables().items():
            expected = self._db.query(WIDE if name == "customer_wide" else f"TABLE {name}")
            rows = hj.read_table(path).to_pylist()
            assert_same_rows(map(_as_in_mysql, rows), expected, f"{name} of {self.name}")
            sizes[name] = len(rows)
        return sizes

    def start_verify(self):
        return self._cli.start("verify", self.name, "--json")

    def _tables(self):
        found = (self._cli.folder / "lake").glob("*/*/.hoodie")
        return {each.parent.name: each.parent for each in found}


def _as_in_mysql(row):
    def plain(value):
        if isinstance(value, list):
            return "|".join(value)
        return value.replace(tzinfo=None) if isinstance(value, datetime) else value

    return {name: plain(value) for name, value in row.items()}


def run(db, folder, seed, changes, tasks):
    """`tasks` is the parallelism of each start, and all but the last end in a kill.

    Gives the number of rows in each table of each example.
    """
    load = ExampleShop(db, seed, orders=changes // 5)
    share = -(-changes // (3 * (len(tasks) - 1)))
    with ExitStack() as stack:
        examples = []
        for name in ("customers.py", "customers.sql"):
            (folder / name).mkdir()
            examples.append(Example(name, db, stack.enter_context(Commands(folder / name))))

        for count in tasks[:-1]:
            for example in examples:
                example.start(count)
            # The first commit may be one that was saved before the kill.
            for _ in range(2):
                earlier = [example.commits() for example in examples]
                load.change(share)
                for example, commits in zip(examples, earlier, strict=True):
                    example.until_it_commits(commits)
            load.change(share)
            for example in examples:
                example.kill()
            print(f"Killed at parallelism {count}, after {load.changed_rows:,} changes", flush=True)

        for example in examples:
            example.start(tasks[-1], "--until-caught-up")
        sizes = {example.name: example.compare() for example in examples}
        for example, verify in [(example, example.start_verify()) for example in examples]:
            found = json.loads(verify.ends_with(0).out)["tables"]
            assert {name: table["rows"] for name, table in found.items()} == sizes[example.name]
    for name, tables in sizes.items():
        print(f"{name} equals MySQL after {load.changed_rows:,} changes, and verifies: {tables}")
    return sizes


if __name__ == "__main__":
    seed, changes = map(int, sys.argv[1:3])
    scratch = Path(tempfile.mkdtemp(prefix="hudijoin-customers-"))
    print(f"Seed {seed}. If this fails, the commands' output stays in {scratch}.")
    with servers.mysql("8.4") as server, Database(server, "shop") as database:
        run(database, scratch, seed, changes, tasks=(1, 1, 3, 2))
    shutil.rmtree(scratch)
