"""`plan --ddl`: Spark registers the tables where they lie, and reads them by name."""

import pytest

from hudijoin.cli.job_file import load
from support.database import assert_same_rows
from support.polling import catch_up
from support.scenario_a import SET_UP, STEPS
from support.servers import spark

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

JOB = """
job = hj.Job("job", warehouse="it's;$here", database="My-shop")
job.write(shop["orders"], "orders")
wide = job.read("orders").join(shop["product"], on="id")
job.write(wide, "wide")
job.write(wide, "By-name", table_type="copy_on_write", partition_by="name")
"""
ORACLE = "SELECT id, num, name FROM orders JOIN product USING (id)"


def test_spark_reads_by_name_and_the_job_goes_on(db, cli, monkeypatch):
    db.run(";".join([SET_UP.rstrip(";\n"), *(statements for statements, _ in STEPS)]))
    cli.job_file(db, JOB)
    monkeypatch.chdir(cli.folder)
    for name, value in db.environment.items():
        monkeypatch.setenv(name, value)
    job = load(cli.folder / "job.py")
    catch_up(job)

    for statement in cli.run("plan", "job.py", "--ddl").out.split(";")[:-1]:
        spark.sql(statement)
    for name in ("wide", "by_name"):
        rows = spark.sql(f"SELECT * FROM my_shop.{name}")
        assert_same_rows(rows, db.query(ORACLE), "Spark's table")
        assert len(rows) == 3

    db.run("UPDATE product SET name = 'gate' WHERE id = 2")
    assert catch_up(job).resumed
    for name in ("wide", "By-name"):
        db.assert_equals(ORACLE, job.table_path(name))
