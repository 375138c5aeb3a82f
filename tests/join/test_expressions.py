"""ExpressionLimitsTest has the operations. Here one fails in a running job."""

import pytest

from support.stops import assert_stops_once


@pytest.mark.slow
def test_a_product_that_does_not_fit_is_an_error_of_its_row(db, new_job):
    db.run("CREATE TABLE t (id INT PRIMARY KEY, a INT, n INT); INSERT INTO t VALUES (1, 6, 7)")
    job = new_job(commit_every="300ms")
    job.write(db["t"].select(x="a * n"), "out", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("INSERT INTO t VALUES (2, 100000, 50000)")
        assert_stops_once(run, r'"a \* n" fails on .* key \[2\].* range of INT.\nFix: CAST')
    db.assert_equals("SELECT id, a * n x FROM t WHERE id = 1", job.table_path("out"))
