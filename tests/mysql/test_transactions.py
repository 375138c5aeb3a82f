"""Every commit holds whole transactions, by whichever way its rows have come."""

import bisect
import itertools
import random

import pytest

import hudijoin as hj
from support import lake
from support.database import Database, assert_same_rows, run_all
from support.polling import catch_up, until
from support.threads import in_background

pytestmark = pytest.mark.slow

ACCOUNTS = 400
TOTAL = 2 * ACCOUNTS * 100

JOB = """
job = hj.Job("job", "lake", "shop", commit_every="1s", parallelism={tasks})
def paired(cash, savings):
    return cash.join(savings, on={{"partner": "id"}}, take={{"saved": "amount"}})
tables = {{
    "cash": shop["cash"],
    "savings": shop["savings"],
    "direct": paired(shop["cash"], shop["savings"]),
    "through": paired(job.read("cash"), job.read("savings")),
    "mixed": paired(job.read("through").drop("saved"), shop["savings"]),
    "totals": job.read("direct").group_by("branch").agg(amount="sum(amount)", saved="sum(saved)"),
    "line": shop["line"],
}}
for name, stream in tables.items():
    job.write(stream, name, buckets=2, table_version=6 if name == "savings" else 8)
"""
PAIRED = "SELECT c.*, s.amount AS saved FROM cash c JOIN savings s ON s.id = c.partner"
QUERIES = {
    **{name: f"SELECT * FROM {name}" for name in ("cash", "savings", "line")},
    **dict.fromkeys(("direct", "through", "mixed"), PAIRED),
    "totals": "SELECT branch, CAST(SUM(amount) AS SIGNED) AS amount,"
    f" CAST(SUM(saved) AS SIGNED) AS saved FROM ({PAIRED}) p GROUP BY branch",
}


def open_bank(db):
    db.run(
        "CREATE TABLE cash (id INT PRIMARY KEY, partner INT, branch INT, amount INT);"
        "CREATE TABLE savings (id INT PRIMARY KEY, amount INT);"
        "CREATE TABLE receipt (id INT PRIMARY KEY);"
        "CREATE TABLE line (id INT PRIMARY KEY, receipt INT,"
        " FOREIGN KEY (receipt) REFERENCES receipt (id) ON DELETE CASCADE)"
    )
    db.fill("cash", ACCOUNTS, f"n, 1 + n * 7 % {ACCOUNTS}, n % 5, 100")
    db.fill("savings", ACCOUNTS, "n, 100")


def transactions(seed):
    """Each moves money between the two tables, and some for a quarter of all accounts."""
    chance = random.Random(seed)
    for number in itertools.count(1):
        payer, payee, sum_ = (chance.randint(1, ACCOUNTS) for _ in range(3))
        who = "id % 4 = {} % 4" if chance.random() < 0.05 else "id = {}"
        yield (
            f"BEGIN; UPDATE cash SET amount = amount - {sum_} WHERE {who.format(payer)};"
            f"INSERT receipt VALUES ({number});"
            f"INSERT line VALUES ({2 * number}, {number}), ({2 * number + 1}, {number});"
            f"DELETE FROM receipt WHERE id = {number - 9};"
            f"UPDATE savings SET amount = amount + {sum_} WHERE {who.format(payee)}; COMMIT"
        )


def money(*tables):
    return sum(row["amount"] + row.get("saved", 0) for rows in tables for row in rows)


def test_transfers_through_kills_and_a_rescale(db, cli, job_file):
    open_bank(db)
    job = job_file(JOB.format(tasks=1))
    catch_up(job)
    paths = {name: job.table_path(name) for name in QUERIES}
    loaded = {name: len(lake.writes(path)) for name, path in paths.items()}
    ends, to_come = [], transactions(1)

    def transfer(stop):
        with db.connect() as connection, connection.cursor() as cursor:
            while not stop.is_set():
                run_all(connection, next(to_come))
                cursor.execute("SHOW BINARY LOG STATUS")
                ends.append(cursor.fetchone()[:2])

    def count():
        return len(lake.writes(paths["mixed"]))

    def run_and_kill(tasks):
        job_file(JOB.format(tasks=tasks))
        submit = cli.start("submit", "job.py").until_following()
        enough = count() + 4
        with in_background(transfer):
            submit.until(lambda: count() >= enough, "there are more commits")
            submit.kill_jvm()

    def are_read_together(enough):
        cash, savings, totals = (
            table.to_pylist()
            for table in hj.read_tables([paths[name] for name in ("cash", "savings", "totals")])
        )
        assert money(cash, savings) == money(totals) == TOTAL
        assert money(cash) == sum(row["amount"] for row in totals)
        return count() >= enough

    run_and_kill(3)
    run_and_kill(1)
    with job_file(JOB.format(tasks=2)).submit() as run:
        enough = count() + 4
        with in_background(transfer):
            until(lambda: are_read_together(enough), "there are more commits")
        run.wait_until_caught_up(timeout=180)

    commits = [
        (name, extra, hj.read_table(path, as_of=instant).to_pylist())
        for name, path in paths.items()
        for instant, extra in lake.extras(path)[loaded[name] :]
    ]
    by_checkpoint = {(name, extra["hudijoin.checkpoint"]): rows for name, extra, rows in commits}
    assert len(commits) >= 12 * len(paths)
    for (name, checkpoint), rows in by_checkpoint.items():
        if name == "cash":
            assert money(rows, by_checkpoint["savings", checkpoint]) == TOTAL
        elif name not in ("savings", "line"):
            assert money(rows) == TOTAL, f"{name} at checkpoint {checkpoint}"
    assert_each_is_as_of_its_position(db, commits, ends)


def assert_each_is_as_of_its_position(db, commits, ends):
    """Repeats the transactions in another database, and has MySQL run the queries on the way."""

    def count(commit):
        name, extra, _ = commit
        assert extra["hudijoin.whole"] == "true", (name, extra)
        (position,) = lake.positions(extra)
        place = (position["file"], position["offset"])
        assert place in ends
        return bisect.bisect(ends, place)

    with Database(db.server, f"{db.name}_again") as again:
        open_bank(again)
        to_come, done = transactions(1), 0
        for commit in sorted(commits, key=count):
            name, _, rows = commit
            for statements in itertools.islice(to_come, count(commit) - done):
                again.run(statements)
            done = count(commit)
            assert_same_rows(rows, again.query(QUERIES[name]), f"{name} after {done} transactions")


def test_a_table_says_when_it_is_not_whole(db, new_job):
    db.run("CREATE TABLE t (id INT PRIMARY KEY, n INT); CREATE TABLE none (id INT PRIMARY KEY)")
    db.fill("t", 100, "n, 1")

    def shop_job(*later):
        job = new_job(commit_every="300ms")
        job.write(db["t"], "t")
        job.write(db["none"], "none")
        job.write(job.read("t").select(share="100 / n"), "share")
        for name in later:
            job.write(job.read("t").select("n"), name)
        return job

    def reasons():
        return {name: it.not_whole for name, it in run.status().tables.items() if it.not_whole}

    job = shop_job()
    t, none, share = map(job.table_path, ("t", "none", "share"))
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert lake.extras(t)[0][1]["hudijoin.reason"] == "load"
        assert [len(table) for table in hj.read_tables([t, none, share])] == [100, 0, 100]
        assert hj.read_table(none, whole=True).column_names == ["id"]

        db.run("UPDATE t SET n = 2")
        file, offset, *_, gtids = db.query("SHOW BINARY LOG STATUS")[0].values()
        now = db.query("SELECT UNIX_TIMESTAMP() AS now")[0]["now"]
        run.wait_until_caught_up(timeout=60)
        (position,) = run.status().tables["share"].positions
        assert (position.file, position.offset, position.gtids) == (file, offset, gtids)
        assert 0 <= now - position.time.timestamp() < 30
        assert reasons() == {}

        db.run("UPDATE t SET n = IF(id = 1, 0, 4)")
        run.wait_until_caught_up(timeout=60, patient=True)
        assert reasons() == {"share": "held_rows"}
        assert set(hj.read_table(share)["share"].to_pylist()) == {50, 25}
        assert set(hj.read_table(share, whole=True)["share"].to_pylist()) == {50}
        assert set(hj.read_table(t, whole=True)["n"].to_pylist()) == {0, 4}
        assert set(hj.read_tables([t, share])[0]["n"].to_pylist()) == {2}
        db.run("UPDATE t SET n = 5")

    # A table that is added later begins with its input's files, and then joins the others.
    job = shop_job("late")
    with job.submit() as run, in_background(lambda stop: keep_counting(db, stop)):
        until(lambda: run.status().tables["late"].positions, "it is whole")
        assert lake.extras(job.table_path("late"))[0][1]["hudijoin.reason"] == "load"
        for _ in range(5):
            mirror, late = hj.read_tables([t, job.table_path("late")])
            assert len({*mirror["n"].to_pylist(), *late["n"].to_pylist()}) == 1

    other = new_job("other")
    other.write(other.read(path=t), "copy")
    with other.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert reasons() == {"copy": "outside_source"}
    with pytest.raises(hj.Error, match="copy is not whole: outside_source"):
        hj.read_table(other.table_path("copy"), whole=True)
    with pytest.raises(hj.Error, match="different jobs"):
        hj.read_tables([t, other.table_path("copy")])


def keep_counting(db, stop):
    with db.connect() as connection:
        while not stop.wait(0.01):
            run_all(connection, "UPDATE t SET n = n + 1")
