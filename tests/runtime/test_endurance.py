"""The short forms of scripts/fault-run, scripts/heal-run and scripts/long-run."""

import pytest

from support.workloads import faults, healing, long_run

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("version", [8, pytest.param(6, marks=pytest.mark.release)])
def test_one_fault_of_each_kind_under_steady_writes(tmp_path, version):
    series = [
        ("kill_python", "snapshot"),
        ("refuse_writes", "write"),
        ("restart_mysql", "commit"),
        ("kill_jvm", "checkpoint" if version == 8 else "compaction"),
    ]
    assert (
        faults.run(series, seed=1, cold_orders=40_000, folder=tmp_path, table_version=version) >= 1
    )


def test_migrations_and_faults_that_meet_each_other(tmp_path):
    kinds = ["change_key", "truncate", "fail_over", "shut_mysql_out", "change_type", "kill_jvm"]
    healing.run(seed=1, count=len(kinds), folder=tmp_path, kinds=kinds)


@pytest.mark.release
def test_files_and_heap_stay_level_with_a_short_retain(db, cli):
    samples = list(long_run.measure(db, cli, commits=60, samples=4))
    long_run.assert_level(samples, "files", "heap_mb")
