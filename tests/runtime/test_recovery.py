"""Tables, records and clocks that are not as the job left them."""

import json
import re
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import hudijoin as hj
from support import lake
from support.polling import catch_up, until
from support.workloads import shop

ORDERS = "SELECT * FROM orders"


@pytest.fixture
def mirror(db, new_job):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, ts INT); INSERT INTO orders VALUES (1, 9)")

    def make(name="job", **arguments):
        job = new_job(name, **arguments)
        job.write(db["orders"], "orders")
        return job

    return make


def put_back(copy, folder):
    shutil.rmtree(folder)
    shutil.copytree(copy, folder)


@pytest.mark.slow
def test_a_record_or_a_table_from_a_backup_is_refused_until_a_refill(db, mirror, tmp_path):
    job = mirror()
    table, record = job.table_path("orders"), tmp_path / "lake.hudijoin/job"
    for age in ("old", "new"):
        db.run("UPDATE orders SET ts = ts + 1")
        catch_up(job)
        shutil.copytree(table, tmp_path / age / "table")
        shutil.copytree(record, tmp_path / age / "record")

    put_back(tmp_path / "old/record", record)
    assert job.plan().needs_rebuild == ["orders"]
    with pytest.raises(hj.Error, match=r"holds checkpoint \d+, but the job's saved state ends"):
        catch_up(job)
    assert lake.writes(table) == lake.writes(tmp_path / "new/table")

    put_back(tmp_path / "new/record", record)
    put_back(tmp_path / "old/table", table)
    with pytest.raises(hj.Error, match="ends at commit 1, but the job's saved state has seen"):
        catch_up(job)

    put_back(tmp_path / "new/table", table)
    for file, words in (
        (table / ".hoodie/hoodie.properties", "has lost its hoodie.properties"),
        (*record.glob("savepoints/*/_metadata"), "saved state in .* cannot be read"),
    ):
        whole = file.read_bytes()
        file.write_bytes(b"")
        with pytest.raises(hj.Error, match=words):
            job.submit()
        file.write_bytes(whole)

    # What a crash of the machine can leave of the files that are not synced.
    notes = filter(Path.is_file, record.glob("progress/**/*"))
    for hint in [*notes, table / ".hoodie/.aux/hudijoin/head.json"]:
        hint.write_bytes(b"")
    db.run("UPDATE orders SET ts = 0")
    assert catch_up(job).resumed
    db.assert_equals(ORDERS, table)

    for older, folder in (("table", table), ("record", record)):
        put_back(tmp_path / "old" / older, folder)
        db.run("UPDATE orders SET id = id + 10")
        catch_up(job, refill="orders")
        db.assert_equals(ORDERS, table)
    assert len(lake.replacements(table)) == 2

    db.run("DELETE FROM orders; INSERT INTO orders VALUES (2, 0)")
    with job.submit(rebuild=True) as run:
        run.wait_until_caught_up(timeout=60)
        assert not run.resumed
        # A copy of the record has the job's id, and a lock of its own.
        with pytest.raises(hj.Error, match="Another run is writing the table"):
            mirror(state=tmp_path / "new/record").submit(rebuild=True)
    db.assert_equals(ORDERS, table)


@pytest.mark.slow
def test_what_a_rebuild_may_discard(db, mirror, tmp_path):
    job = mirror()
    table, record = job.table_path("orders"), tmp_path / "lake.hudijoin/job"
    table.mkdir(parents=True)
    (table / "theirs").touch()
    with pytest.raises(hj.Error, match="files that hudijoin did not write"):
        job.submit(rebuild=True)
    (table / "theirs").unlink()

    catch_up(job)
    with pytest.raises(hj.Error, match="belongs to another job, named job"):
        mirror("another").submit(rebuild=True)
    db.assert_equals(ORDERS, table)

    # As a kill leaves a rebuild that has begun to delete.
    stored = json.loads((record / "job.json").read_text())
    stored["cleanup"]["tables"] = ["orders"]
    (record / "job.json").write_text(json.dumps(stored))
    (table / ".hoodie/hoodie.properties").unlink()
    db.run("UPDATE orders SET id = 2")
    assert not catch_up(job).resumed
    db.assert_equals(ORDERS, table)

    shutil.rmtree(record)
    db.run("ALTER TABLE orders DROP ts")
    with pytest.raises(hj.Error, match=r"state has been deleted.\nFix: .*--refill orders"):
        job.submit()
    catch_up(job, refill="orders")
    db.assert_equals(ORDERS, table)
    assert lake.replacements(table)

    shutil.rmtree(record)
    catch_up(job, rebuild=True)
    db.assert_equals(ORDERS, table)


@pytest.mark.slow
def test_an_update_wins_after_the_clock_is_set_back_an_hour(db, mirror, cli, job_file):
    job = job_file(
        'job = hj.Job("job", warehouse="lake", database="shop")\n'
        'soon = {"hoodie.compact.inline.max.delta.commits": 1}\n'
        'job.write(shop["orders"], "orders", options=soon)\n'
        'job.write(job.read("orders"), "copy")',
    )
    catch_up(job)
    move_instants_an_hour_ahead(cli.folder)
    orders, copy = cli.folder / "lake/shop/orders", cli.folder / "lake/shop/copy"
    (ahead,) = lake.writes(orders)

    # In a JVM of its own, which has not seen the real time.
    db.run("UPDATE orders SET ts = 0")
    cli.run("submit", "job.py", "--until-caught-up")

    assert lake.writes(orders)[0] == ahead < lake.compactions(orders)[0]
    db.assert_equals(ORDERS, orders)
    db.assert_equals(ORDERS, copy)


def move_instants_an_hour_ahead(folder):
    """Makes every name and file as it would be if the clock had been an hour fast."""

    def later(match):
        moment = datetime.strptime(match[0].decode(), "%Y%m%d%H%M%S") + timedelta(hours=1)
        return f"{moment:%Y%m%d%H%M%S}".encode()

    instant = re.compile(rb"20\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d[0-5]\d(?=\d{3})")
    for file in [each for each in folder.glob("lake*/**/*") if each.is_file()]:
        file.write_bytes(instant.sub(later, file.read_bytes()))
        file.rename(file.with_name(instant.sub(later, file.name.encode()).decode()))


@pytest.mark.slow
def test_the_last_action_of_a_transaction_wins_and_idling_commits_nothing(
    db, mirror, new_job, tmp_path
):
    job = new_job(commit_every="10ms")
    job.write(db["orders"], "folded")
    job.write(db["orders"], "unfolded", options={"hoodie.write.buffer.limit.bytes": 1})
    job.write(job.read("unfolded"), "followed")
    tables = [job.table_path(name) for name in ("folded", "unfolded", "followed")]
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run(
            "BEGIN; UPDATE orders SET ts = 8; DELETE FROM orders;"
            "INSERT INTO orders VALUES (1, 7), (2, 7); UPDATE orders SET ts = 6;"
            "DELETE FROM orders WHERE id = 2; COMMIT"
        )
        run.wait_until_caught_up(timeout=60)
        for table in tables:
            db.assert_equals(ORDERS, table)

        run.wait_for_compaction(timeout=60)
        before = [lake.instants(table, "2*") for table in tables]
        record = tmp_path / "lake.hudijoin/job"
        first = lake.newest_checkpoint(record)
        until(lambda: lake.newest_checkpoint(record) > first + 30, "30 checkpoints have passed")
        assert [lake.instants(table, "2*") for table in tables] == before


@pytest.mark.slow
def test_stops_and_starts_under_load(db, new_job, tmp_path):
    load = shop.Shop(db, seed=3, orders=5000)
    job = new_job(commit_every="200ms")
    job.write(db["orders"], "orders")
    job.write(job.read("orders").join(db["product"], on={"product_id": "id"}), "wide")
    orders = job.table_path("orders")
    with load.busy():
        for _ in range(3):
            before = lake.writes(orders)[-1:]
            with job.submit():
                with pytest.raises(hj.Error, match="is running already"):
                    job.submit()
                until(lambda before=before: lake.writes(orders)[-1:] > before, "it has committed")
    catch_up(job)
    db.assert_equals(ORDERS, orders)
    db.assert_equals(shop.ORACLES["foreign"], job.table_path("wide"))
    assert len(list(tmp_path.glob("lake.hudijoin/job/savepoints/*/_metadata"))) <= 2
