"""Tables in a real Hive metastore and in Glue, against what Hudi's HiveSyncTool makes of them."""

import itertools
import json
from urllib.parse import urlsplit

import pytest

import hudijoin as hj
from support import lake
from support.polling import catch_up, until
from support.scripts import CATALOG, KEY, hudi_table, load, mysql_table, pointed_at
from support.servers import glue
from support.servers.link import Link

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

# So many that Spark's schema takes two properties.
FILLERS = ", ".join(f"a_column_with_a_long_name_{n} INT" for n in range(45))
ALL_TYPES = f"""
CREATE TABLE t (
  id INT PRIMARY KEY, Loc VARCHAR(20), day DATE, flag BIT(1), big BIGINT, huge BIGINT UNSIGNED,
  f FLOAT, d DOUBLE, price DECIMAL(10, 2), raw BLOB, made DATETIME(6), seen TIMESTAMP NULL,
  span TIME, doc JSON, n INT, {FILLERS}
);
INSERT t (id, Loc, day, flag, n) VALUES (1, 'a', '2024-05-01', 1, 1), (2, NULL, NULL, 0, 2)
"""
SMALL = """
CREATE TABLE t (id INT PRIMARY KEY, loc TEXT, made DATETIME);
INSERT t VALUES (1, 'a', NULL)
"""
COW = {"table_type": "copy_on_write"}

_references = itertools.count()


def by_the_tool(hive, job, layouts, **options):
    database = f"reference{next(_references)}"
    for name, layout in layouts.items():
        partition_by = layout.get("partition_by", [])
        hive.register(job.table_path(name), database, name, partition_by, **options)
    return hive.entries(database)


def test_entries_are_those_of_hudis_tool_through_all_changes(db, new_job, hive):
    db.run(ALL_TYPES)

    def laid_out(layouts):
        job = new_job(commit_every="300ms", catalog=hj.Hive(hive.uri, database=db.name))
        lists = db["t"].group_by("day").agg(ns="array_agg(n)", times="array_agg(made)")
        for name, layout in layouts.items():
            job.write(lists if name == "lists" else db["t"], name, buckets=1, **layout)
        return job

    layouts = {
        "merged": {},
        "merged_parts": {"partition_by": ["Loc", "day"], "table_version": 6},
        "copied": COW | {"table_version": 9},
        "copied_parts": COW | {"partition_by": ["flag"]},
        "lists": COW | {"soft_delete": "gone"},
    }
    job = laid_out(layouts)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=120)
        first = hive.entries(db.name)
        assert first == by_the_tool(hive, job, layouts)
        assert len(first) == 9
        assert first["merged"]["parameters"]["spark.sql.sources.schema.numParts"] == "2"

        annotated = hive.client.getTable(db.name, "copied")
        annotated.putToParameters("steward", "ann")
        hive.client.alter_table(db.name, "copied", annotated)
        db.run("ALTER TABLE t ADD note TEXT; INSERT t (id, Loc, note) VALUES (3, 'b', 'new')")
        run.wait_until_caught_up(timeout=120)
        grown = hive.entries(db.name)
        assert grown["copied"]["parameters"].pop("steward") == "ann"
        assert grown == by_the_tool(hive, job, layouts)
        new = grown["merged_parts_ro"]["partitions"]["b", "__HIVE_DEFAULT_PARTITION__"]
        assert new["sd"]["cols"][-1]["name"] == "note"

    db.run("UPDATE t SET big = 0; ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, big)")
    db.run("ALTER TABLE t MODIFY d DECIMAL(8, 3)")
    layouts |= {
        "merged": COW | {"partition_by": ["n"]},
        "merged_parts": {"table_version": 6},
        "copied_parts": {"partition_by": ["flag"]},
    }
    job = laid_out(layouts)
    catch_up(job)
    replaced = hive.entries(db.name)
    assert replaced["copied"]["parameters"].pop("steward") == "ann"
    assert replaced == by_the_tool(hive, job, layouts)
    assert {"copied_parts_rt", "merged_rt"} & replaced.keys() == {"copied_parts_rt"}
    assert {"name": "d", "type": "decimal(8,3)", "comment": ""} in replaced["copied"]["sd"]["cols"]


def test_a_metastore_that_hangs_and_a_name_that_is_taken(db, new_job, hive, cli, job_file):
    db.run(SMALL)
    other = new_job("other", catalog=hj.Hive(hive.uri, database=db.name))
    other.write(db["t"], "taken", buckets=1, **COW)
    catch_up(other)
    theirs = hive.entry(db.name, "taken")

    with Link(urlsplit(hive.uri).port) as link:
        job = job_file(
            f"catalog = hj.Hive('thrift://127.0.0.1:{link.port}', database='{db.name}')\n"
            "job = hj.Job('job', warehouse='ours', commit_every='300ms', catalog=catalog)\n"
            "job.write(shop['t'], 'parts', buckets=1, partition_by='loc')\n"
            "job.write(shop['t'], 'taken', buckets=1)\n"
        )
        (warning,) = job.check().warnings
        assert f"{db.name}.taken is at file:{other.table_path('taken')}," in warning.found

        link.bytes_a_second = 0
        with job.submit() as run:
            db.run("INSERT t (id, loc) VALUES (2, 'a/b=c')")
            run.wait_until_caught_up(timeout=60, patient=True)
            db.assert_equals("SELECT * FROM t", job.table_path("parts"))
            until(lambda: job.status().tables["parts"].catalog_error, "the status says why")
            shown = cli.run("status", "job.py", status=1)
            assert "behind" in shown.out
            assert "does not answer: java.net.SocketTimeoutException" in shown.err

            link.bytes_a_second = float("inf")
            until(lambda: run.status().tables["parts"].catalog == "current", "it has caught up")
            with pytest.raises(hj.Error, match=f"drop or rename {db.name}.taken there"):
                run.wait_until_caught_up(timeout=60)
            assert hive.entry(db.name, "taken") == theirs
            partition = hive.entry(db.name, "parts_ro")["partitions"]["a/b=c",]
            assert partition["sd"]["location"] == f"file:{job.table_path('parts')}/loc=a%2Fb%3Dc"

            hive.client.dropTable(db.name, "taken", False, False)
            run.wait_until_caught_up(timeout=60)
            location = hive.entry(db.name, "taken")["sd"]["location"]
            assert location == f"file:{job.table_path('taken')}"

            # A commit that changes no column or partition does not need the metastore.
            link.bytes_a_second = 0
            db.run("UPDATE t SET made = NOW()")
            run.wait_until_caught_up(timeout=60)


@pytest.mark.sql
def test_a_script_gains_hive_sync_and_resumes(db, hive, tmp_path, monkeypatch):
    db.run(SMALL)
    monkeypatch.chdir(tmp_path)
    columns = f"{KEY}, loc STRING, made TIMESTAMP(0)"

    def script(options):
        source = pointed_at(db, mysql_table("t", columns))
        sink = hudi_table("t", columns, options)
        return load(CATALOG, source, sink, "INSERT INTO lake.shop.t SELECT * FROM t;")

    catch_up(script(""))
    same = {
        "table.strategy": "RO",
        "support_timestamp": "false",
        "table_properties": "team=sales\ntier=1",
        "serde_properties": "a=b",
    }
    ours = same | {"enable": "true", "metastore.uris": hive.uri, "db": db.name}
    job = script(", ".join(f"'hive_sync.{key}' = '{value}'" for key, value in ours.items()))
    commits = lake.head(job.table_path("t"))
    assert job.plan().tables["t"].action == script("").plan().tables["t"].action == "resume"
    assert catch_up(job).resumed
    assert lake.head(job.table_path("t")) == commits
    entries = hive.entries(db.name)
    assert entries == by_the_tool(hive, job, {"t": {}}, **same)
    assert entries["t"]["sd"]["cols"][-1]["type"] == "bigint"
    assert script("").plan().tables["t"].action == "resume"


def test_glue_has_what_the_tool_gives_hive(db, hive, cli, job_file):
    db.run(SMALL)
    with glue.glue() as server:
        aws = server.client()
        aws.create_database(DatabaseInput={"Name": "default"})
        view = {"Name": "t_rt", "TableType": "VIRTUAL_VIEW"}
        aws.create_table(DatabaseName="default", TableInput=view)
        cli.environment |= server.environment
        job = job_file(
            f"catalog = hj.Glue(endpoint='{server.endpoint}')\n"
            "job = hj.Job('job', warehouse='lake', commit_every='300ms', catalog=catalog)\n"
            "job.mirror(shop, buckets=1, partition_by='loc')\n"
        )
        refused = cli.run("submit", "job.py", "--until-caught-up", status=1)
        assert "In Glue, default.t_rt is a view" in refused.err

        aws.delete_table(DatabaseName="default", Name="t_rt")
        db.run("ALTER TABLE t ADD note TEXT; INSERT t (id, loc) VALUES (0, 'new')")
        done = cli.run("submit", "job.py", "--until-caught-up")
        expected = by_the_tool(hive, job, {"t": {"partition_by": ["loc"]}})
        tables = aws.get_tables(DatabaseName="default")["TableList"]
        assert sorted(table["Name"] for table in tables) == sorted(expected)
        for table in tables:
            entry = expected[table["Name"]]
            assert in_hives_words(table["StorageDescriptor"]).items() <= entry["sd"].items()
            assert lower(table["PartitionKeys"]) == entry["partitionKeys"]
            del entry["parameters"]["transient_lastDdlTime"]
            passing = {key: "some" for key, value in entry["parameters"].items() if value == "some"}
            assert table["Parameters"].keys() == entry["parameters"].keys()
            assert table["Parameters"] | passing == entry["parameters"]
            parts = aws.get_partitions(DatabaseName="default", TableName=table["Name"])
            assert len(parts["Partitions"]) == len(entry["partitions"]) == 2
            for part in parts["Partitions"]:
                storage = entry["partitions"][tuple(part["Values"])]["sd"]
                assert in_hives_words(part["StorageDescriptor"]).items() <= storage.items()
    stored = [file.read_bytes() for file in cli.folder.rglob("*.json")]
    assert stored
    assert glue.SECRET not in json.dumps([refused.err, done.err, *map(str, stored)])


def in_hives_words(storage):
    serde = storage["SerdeInfo"]
    return {
        "cols": lower(storage["Columns"]),
        "location": storage["Location"].replace("file://", "file:"),
        "inputFormat": storage["InputFormat"],
        "outputFormat": storage["OutputFormat"],
        "serdeInfo": {
            "serializationLib": serde["SerializationLibrary"],
            "parameters": serde["Parameters"],
        },
    }


def lower(columns):
    return [{key.lower(): value for key, value in column.items()} for column in columns]
