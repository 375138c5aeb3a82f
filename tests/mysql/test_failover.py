"""A replica is promoted behind the job's address."""

import pytest

import hudijoin as hj
from support.database import assert_verified
from support.polling import catch_up, until
from support.servers.replicas import pair

pytestmark = pytest.mark.slow

# Read a second time, the ALTER would be harmless, and the rows before it would have swapped values.
SHOP = """
CREATE TABLE c (id INT PRIMARY KEY, name VARCHAR(9), city VARCHAR(9));
CREATE TABLE o (id INT PRIMARY KEY, cid INT,
  FOREIGN KEY (cid) REFERENCES c (id) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT c VALUES (1, 'ann', 'Oslo'), (2, 'bob', 'Rome'), (3, 'cy', 'Bern'), (4, 'di', 'Graz');
INSERT o VALUES (10, 1), (20, 2), (30, 3), (40, 4);
ALTER TABLE c MODIFY name VARCHAR(9) AFTER city
"""
JOIN = "SELECT o.*, name, city FROM o JOIN c ON c.id = cid"


@pytest.fixture
def servers():
    with pair() as running:
        running.primary.run(SHOP)
        yield running


def shop_job(servers, new_job):
    job, shop = new_job(commit_every="300ms"), servers.source
    job.write(shop["o"], "o", buckets=1)
    job.write(shop["o"].join(shop["c"], on={"cid": "id"}), "wide", buckets=1)
    return job


def assert_equal(db, job):
    db.assert_equals("SELECT * FROM o", job.table_path("o"))
    db.assert_equals(JOIN, job.table_path("wide"))


def test_a_server_is_followed_only_if_it_has_all_that_the_job_has_read(servers, new_job):
    job = shop_job(servers, new_job)
    # So that the replica's positions are the lower ones.
    servers.primary.run("FLUSH LOCAL BINARY LOGS; " * 3 + "DO 0")
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)

        # The job gets these changes only from the replica.
        servers.link.bytes_a_second = 0
        servers.primary.run("UPDATE c SET id = 5 WHERE id = 1; INSERT o VALUES (50, 5)")
        servers.promote()
        servers.link.bytes_a_second = float("inf")
        servers.replica.drop_binlog_connections()
        servers.primary.run("DELETE FROM c WHERE id = 2")
        run.wait_until_caught_up(timeout=90)
        assert_equal(servers.primary, job)

        # The job's connection stays open, to a server that is told nothing more.
        servers.promote()
        servers.replica.run("STOP REPLICA")
        servers.primary.run("UPDATE c SET id = 6, name = 'later' WHERE id = 3")
        run.wait_until_caught_up(timeout=90)
        assert_equal(servers.primary, job)
        assert [(event.action, event.tables) for event in run.status().history] == 2 * [
            ("resume", ["o", "wide"])
        ]
        assert_verified(job)

    servers.primary.run("DELETE FROM c WHERE id = 4")
    assert catch_up(job).resumed
    assert_equal(servers.primary, job)

    servers.promote(whole=False)
    with pytest.raises(hj.Error, match=r"(?s)may be an empty replica.*--refill o") as refusal:
        job.submit()
    assert refusal.value.cause == "source_replaced"
    assert_equal(servers.replica, job)
    catch_up(job, refill=True)
    assert_equal(servers.primary, job)


def test_a_snapshot_that_a_failover_cuts_off_begins_again(servers, new_job):
    """Its chunks hold rows that the replica lacks, as they would after writes that it missed."""
    first = servers.primary
    first.run("CREATE TABLE t (id INT PRIMARY KEY)")
    first.fill_in_chunks("t", 30_000, "n", rows=100)
    servers.sync()
    servers.replica.run("STOP REPLICA; SET GLOBAL super_read_only = ON")
    first.run("SET sql_log_bin = 0; INSERT t VALUES (0), (99999); SET sql_log_bin = 1")
    job = new_job(commit_every="200ms")
    job.write(servers.source["t"], "t", buckets=1)
    with job.submit() as run:
        servers.link.bytes_a_second = 20_000
        until(lambda: run.status().tables["t"].commits, "some chunks are committed")
    servers.link.bytes_a_second = float("inf")
    assert job.status().sources["shop.t"].phase == "snapshot"
    assert {0, 99999} & set(hj.read_table(job.table_path("t"))["id"].to_pylist())

    servers.promote(whole=False)
    servers.primary.run("DELETE FROM t WHERE id > 100")
    catch_up(job)
    servers.primary.assert_equals("SELECT * FROM t", job.table_path("t"))
    assert "has taken over" in job.status().history[0].reason
