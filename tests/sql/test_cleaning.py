"""A script's table keeps no less history than its options ask for."""

import pytest

from support.scripts import CATALOG, KEY, hudi_table, load, mysql_table

pytestmark = pytest.mark.sql

COMMITS = "hoodie.clean.commits.retained"
VERSIONS = "hoodie.clean.fileversions.retained"
NEVER = {"hoodie.clean.automatic": "false"}


@pytest.mark.parametrize(
    ("given", "hours", "options"),
    [
        ({"clean.retain_commits": 500}, 1, {COMMITS: "500"}),
        ({"clean.retain_commits": 5, "hoodie.cleaner.commits.retained": 40}, 1, {COMMITS: "40"}),
        ({"clean.retain_file_versions": 7, "clean.retain_hours": 2}, 2, {VERSIONS: "7"}),
        ({"hoodie.cleaner.hours.retained": 72}, 72, {}),
        ({"clean.policy": "KEEP_LATEST_BY_HOURS"}, 24, {}),
        ({"hoodie.cleaner.policy": "keep_latest_commits"}, 1, {COMMITS: "30"}),
        ({"clean.async.enabled": "false"}, 1, NEVER),
        ({"clean.async.enabled": "false", "hoodie.clean.automatic": "false"}, 1, NEVER),
        ({"clean.async.enabled": "true"}, 1, {}),
    ],
)
def test_what_is_kept(tmp_path, monkeypatch, given, hours, options):
    monkeypatch.chdir(tmp_path)
    clause = ", ".join(f"'{key}' = '{value}'" for key, value in given.items())
    job = load(
        CATALOG,
        mysql_table("o", f"{KEY}, v STRING"),
        hudi_table("t", f"{KEY}, v STRING", clause),
        "INSERT INTO lake.shop.t SELECT id, v FROM o;",
    )
    (write,) = job._definition().writes
    assert (write.retain_millis, write.options) == (hours * 3_600_000, options)
    assert not job.notices
