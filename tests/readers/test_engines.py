"""hudi-rs and one Spark read each table version. `scripts/readers` asks the other engines too."""

import pytest

from support.database import Database
from support.readers import engines, sample
from support.servers import spark

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def written(server, tmp_path_factory):
    with (
        Database(server, "readers") as db,
        sample.written(db, tmp_path_factory.mktemp("readers")) as tables,
    ):
        yield tables


def assert_passed(checks):
    versions = set()
    for check in checks:
        check.run()
        versions.add(check.version)
    assert versions == {6, 8, 9}


def test_hudi_rs(written):
    assert_passed(engines.hudi_rs(written))


def test_spark_in_snapshots_and_incremental_queries(written):
    assert_passed(engines.spark_with(spark.NEWEST, written))


def test_no_two_partitions_share_a_file_id_in_the_versions_that_older_sparks_read(written):
    """Their incremental queries would lose rows."""
    for table in (each for each in written.tables if each.version < 9):
        groups = {(file.parent, file.name.split("_")[0]) for file in table.path.rglob("*.parquet")}
        assert len({file_id for _, file_id in groups}) == len(groups) > 1, table.name
