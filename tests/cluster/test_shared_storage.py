"""Scenario A with its tables and its record on HDFS and on S3."""

import json

import pytest
from pyarrow.fs import FileSelector

import hudijoin as hj
from support import servers
from support.command import Commands
from support.database import Database
from support.scenario_a import DOOR, PHONE, SCREEN, SET_UP, STEPS, play
from support.servers.s3 import BUCKET

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

JOB = """
job = hj.Job("job", warehouse="{}", database="shop", commit_every="1s")
job.write(shop["orders"], "orders")
job.write(shop["product"], "product")
job.write(job.read("orders").join(job.read("product"), on="id"), "wide")
"""


def shown(cli):
    lines = cli.run("show", "job.py", "wide", "--format", "json").out.splitlines()
    return [(row["id"], row["name"], row["num"]) for row in map(json.loads, lines)]


@pytest.mark.release
def test_scenario_a_on_mysql_5_7_and_hdfs(hdfs, cli):
    # Hadoop's paths and Hudi's must agree on what is not plain in a URL.
    folder = "/catalog/la ke"
    job = hj.Job("job", warehouse=hdfs.url + folder, database="shop")
    with servers.mysql("5.7") as server, Database(server, "old") as db:
        play(db, job, compaction=False)
        assert job.status().state == "stopped"
        assert job.verify().equal

        # The name node is then known from Hadoop's own settings alone.
        cli.job_file(db, JOB.format(f"hdfs://{folder}"))
        cli.environment["HADOOP_CONF_DIR"] = str(hdfs.settings)
        assert shown(cli) == [PHONE, DOOR, SCREEN]

        db.run("UPDATE product SET name = 'gate' WHERE id = 2; SET sql_log_bin = 0")
        db.run("UPDATE orders SET num = 7 WHERE id = 1; SET sql_log_bin = 1")
        with job.submit() as run:
            assert run.resumed
            found = job.verify(repair=True)
        assert (found.tables["orders"].different, found.equal) == (1, True)
        oracle = "SELECT id, num, name FROM orders JOIN product USING (id)"
        db.assert_equals(oracle, job.table_path("wide"))

    with pytest.raises(hj.Error, match=f"no Hudi table at {hdfs.url}/nothing"):
        hj.read_table(f"{hdfs.url}/nothing")


def test_scenario_a_on_s3_through_a_kill(s3, db, cli, tmp_path_factory):
    db.run(SET_UP)
    cli.job_file(db, JOB.format(f"s3a://{BUCKET}/warehouse"))
    cli.environment |= s3.environment

    def wide():
        rows = s3.rows("warehouse/shop/wide")
        return sorted((row["id"], row["name"], row["num"]) for row in rows)

    submit = cli.start("submit", "job.py").until_following()
    assert wide() == [PHONE]
    assert "Job job is running already" in cli.run("submit", "job.py", status=1).err
    db.run(f"{STEPS[0][0]}; {STEPS[1][0]}")
    submit.until(lambda: wide() == [PHONE, DOOR], "the door is joined")
    db.run(STEPS[2][0])
    submit.kill_jvm()

    db.run(STEPS[3][0])
    submit = cli.start("submit", "job.py").until_following()
    assert "Resuming job job." in submit.err
    assert wide() == [PHONE, DOOR, SCREEN]

    def keys():
        found = s3.files().get_file_info(FileSelector(BUCKET, recursive=True))
        return [each.path for each in found if each.is_file]

    db.run("UPDATE orders SET num = 34 WHERE id = 3")
    submit.until(lambda: wide() != [PHONE, DOOR, SCREEN], "the update is in a log file")
    cli.run("compact", "job.py", "wide")
    assert any("/wide/.hoodie/timeline/" in key and key.endswith(".commit") for key in keys())
    db.run("UPDATE orders SET num = 33 WHERE id = 3")
    # As from another machine, which shares nothing with the job but the servers.
    away = tmp_path_factory.mktemp("elsewhere")
    with Commands(away) as other:
        other.job_file(db, JOB.format(f"s3a://{BUCKET}/warehouse"))
        other.environment |= s3.environment | {"HOME": str(away), "TMPDIR": str(away)}
        assert "wide: 3 rows, equal" in other.run("verify", "job.py").out
    assert cli.run("stop", "job.py").err == "Saved and stopped.\n"
    submit.ends_with(0)
    assert shown(cli) == wide() == [PHONE, DOOR, SCREEN]
    assert sum("/savepoints/" in key and key.endswith("/_metadata") for key in keys()) == 1
    assert [path.name for path in cli.folder.iterdir() if path.is_dir()] == []

    cli.environment["AWS_SECRET_ACCESS_KEY"] = "wrong"
    assert "AWS_ variables" in cli.run("status", "job.py", status=1).err
