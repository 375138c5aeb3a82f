"""Format 1 could save its place inside a transaction. Such a job is whole from its next commit."""

import pytest

import hudijoin as hj
from support import lake
from support.workloads import releases

pytestmark = [pytest.mark.release, pytest.mark.slow]

ROWS = 400_000
JOB = """
job = hj.Job("job", "lake", "shop", commit_every="500ms")
job.write(shop["orders"], "orders", compaction=False)
job.write(shop["orders"].join(shop["kind"], on={"kind": "id"}), "wide", compaction=False)
"""


def test_the_next_commit_has_the_rest_of_it(db, cli, job_file):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, kind INT)")
    db.run("CREATE TABLE kind (id INT PRIMARY KEY, name TEXT); INSERT kind VALUES (1, 'one')")
    job = job_file(JOB)
    paths = [job.table_path(name) for name in ("orders", "wide")]
    ours = dict(cli.environment)
    cli.environment |= releases.environment(releases.FORMAT_1)
    released = cli.start("submit", "job.py").until_following()
    db.fill("orders", ROWS, "n, 1")
    released.until(lambda: all(map(lake.writes, paths)), "a part is committed")
    cli.run("stop", "job.py")
    released.ends_with(0)
    had = [len(lake.writes(path)) for path in paths]
    assert all(0 < len(hj.read_table(path, "id")) < ROWS for path in paths)

    cli.environment = ours
    cli.run("submit", "job.py", "--until-caught-up")

    file, offset, *_ = db.query("SHOW BINARY LOG STATUS")[0].values()
    for path, count in zip(paths, had, strict=True):
        ((_, extra),) = lake.extras(path)[count:]
        assert [(at["file"], at["offset"]) for at in lake.positions(extra)] == [(file, offset)]
        assert len(hj.read_table(path, "id", whole=True)) == ROWS
