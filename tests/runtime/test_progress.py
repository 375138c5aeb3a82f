"""The lines that `submit` prints while a job runs."""

from dataclasses import replace

import hudijoin as hj
from hudijoin.cli.progress import Progress


def test_each_thing_is_said_once_and_again_when_it_changes(capsys):
    loading = hj.SourceStatus("shop.orders", "snapshot", 1200, 150_000)
    status = hj.Status("running", None, {loading.name: loading}, {}, "busy")
    progress = Progress()
    for each in (
        status,
        status,
        replace(status, state="restarting", error="MySQL is away."),
        replace(status, sources={loading.name: replace(loading, phase="binlog")}),
    ):
        progress.show(each, final=True)
    assert capsys.readouterr().err.splitlines() == [
        "  shop.orders: snapshot, 1,200 of about 150,000 rows",
        "Restarting from the last checkpoint, after: MySQL is away.",
        "Running again.",
        "  shop.orders: snapshot done, 1,200 rows",
    ]
