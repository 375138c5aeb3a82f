"""The small forms of scripts/shapes-run and scripts/hot-key."""

import pytest

from support.workloads import hot_key, shapes

pytestmark = pytest.mark.slow


def test_every_shape_equals_mysql_through_a_change_of_parallelism(db, new_job):
    load = shapes.ShopWithCities(db, seed=3, orders=600)
    load.change(3000)
    for parallelism in (1, 2):
        job = new_job(commit_every="2s", parallelism=parallelism)
        oracles = shapes.write(db, job, shapes.ORACLES, mirrored=True)
        with job.submit() as run:
            load.change(4000)
            run.wait_until_caught_up(timeout=300)
        assert run.resumed == (parallelism == 2)
        shapes.compare(db, job, oracles)


def test_checkpoints_complete_while_a_hot_key_is_rewritten(db, cli):
    sizes = [rows for rows, _ in hot_key.rename(db, cli, 150_000)]
    assert sum(sizes) == 150_000
    assert len(sizes) > 1
