"""What a release stored opens whole in this one. `scripts/stored-state` makes the archives."""

import shutil

import duckdb
import pytest

import hudijoin as hj
from support import stored_state
from support.database import assert_same_rows
from support.polling import catch_up

pytestmark = pytest.mark.slow

ARCHIVES = ["format-1"]

CODES = "product p ON o.code COLLATE NOACCENT.NOCASE = p.code"
QUERIES = {
    "star": f"SELECT o.*, name, paid FROM orders o LEFT JOIN {CODES}"
    " LEFT JOIN payment y ON y.id = o.id",
    "pair": "SELECT o.* REPLACE (coalesce(o.code, p.code) AS code), name"
    f" FROM orders o FULL JOIN {CODES}",
    "retiring": f"SELECT o.*, name FROM orders o JOIN {CODES}",
}


def rows_and_join(job, table):
    sql = duckdb.connect()
    for name in ("orders", "product", "payment"):
        sql.register(name, hj.read_table(job.table_path("star").with_name(name)))
    joined = sql.sql(QUERIES[table]).to_arrow_table()
    rows = hj.read_table(job.table_path(table)).select(joined.column_names)
    return rows.to_pylist(), joined.to_pylist()


@pytest.mark.parametrize("archive", ARCHIVES)
def test_a_stored_job_resumes_and_takes_the_changes_that_it_had_not_read(archive):
    with stored_state.folder() as folder:
        shutil.unpack_archive(stored_state.ARCHIVES / f"{archive}.zip", folder)
        job = stored_state.job()
        for table in QUERIES:
            with pytest.raises(AssertionError, match="too many"):
                assert_same_rows(*rows_and_join(job, table), table)
        assert {table.action for table in job.plan().tables.values()} == {"resume"}

        assert catch_up(job).resumed

        for table in QUERIES:
            assert_same_rows(*rows_and_join(job, table), table)
