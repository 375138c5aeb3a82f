"""The lines that `submit` prints while a job runs, and the grouping of like messages."""

from dataclasses import replace

import hudijoin as hj
from hudijoin.cli.alike import grouped
from hudijoin.cli.progress import Progress
from hudijoin.results.status import Backfill


def running(sources=(), tables=()):
    sources, tables = ({each.name: each for each in given} for given in (sources, tables))
    return hj.Status("running", None, sources, tables, "busy")


def table(name, commits, phase="following", **more):
    return hj.TableStatus(name, commits, 0, 0, 0, phase=phase, **more)


def printed(capsys, *statuses, resumed):
    progress = Progress(resumed=resumed)
    for each in statuses:
        progress.show(each, final=True)
    return capsys.readouterr().err.splitlines()


def test_each_thing_is_said_once_and_again_when_it_changes(capsys):
    loading = hj.SourceStatus("shop.orders", "snapshot", 1200, 150_000)
    status = running([loading])
    restarting = replace(status, state="restarting", error="MySQL is away.")
    done = running([replace(loading, phase="binlog")])
    assert printed(capsys, status, status, restarting, done, resumed=False) == [
        "  shop.orders: snapshot, 1,200 of about 150,000 rows",
        "Restarting from the last checkpoint, after: MySQL is away.",
        "Running again.",
        "  shop.orders: snapshot done, 1,200 rows",
    ]


def test_many_tables_are_summed_up(capsys):
    loading = [hj.SourceStatus(f"shop.t{n}", "snapshot", n % 2 * 10, 10) for n in range(50)]
    done = [replace(each, phase="binlog", snapshot_rows=10) for each in loading]
    tables = [table(f"t{n}", 1) for n in range(50)]
    assert printed(capsys, running(loading), running(done, tables), resumed=False) == [
        "  50 MySQL tables: snapshot, 250 of about 500 rows",
        "  50 MySQL tables: snapshot done, 500 rows",
        "  50 tables written. `status` lists them.",
    ]


def test_a_resumed_run_tells_only_of_what_it_loads_or_writes(capsys):
    sources = [hj.SourceStatus(f"shop.t{n}", "binlog", 10, 10) for n in range(50)]
    old = [table(f"t{n}", 7) for n in range(50)]
    progress = Progress(resumed=True)
    progress.show(running(sources, [*old, table("wide", 0, "loading", backfill=Backfill(20, 90))]))
    progress.show(running(sources, [table("t0", 8), *old[1:], table("wide", 1)]), final=True)
    assert capsys.readouterr().err.splitlines() == [
        "  wide: loading, 20 of about 90 rows read from Hudi",
        "  t0: at commit 8",
        "  wide: at commit 1",
    ]


def test_only_texts_that_differ_in_one_name_are_grouped():
    engine = "shop.{0} has the engine {1}.\nFix: alter `{0}`."
    texts = [engine.format(name, "MyISAM") for name in "abc"]
    texts[1:1] = [engine.format("d", "CSV"), "x is a view.", "y is a view."]
    assert list(grouped(texts)) == [
        f"{texts[0]}\nThe same for 2 more besides a: b, c.",
        *texts[1:4],
    ]
