"""What hj.Hive, hj.Glue and a script's hive_sync options take. Nothing connects to a server."""

import re

import pytest

import hudijoin as hj
from support.scripts import CATALOG, KEY, hudi_table, load, mysql_table

ON = "'hive_sync.enable' = 'true'"
HIVE = f"{ON}, 'hive_sync.metastore.uris' = 'thrift://127.0.0.1:1, thrift://127.0.0.1:2'"


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy = "INSERT INTO lake.shop.t SELECT * FROM t;"
    return lambda options: load(CATALOG, mysql_table("t", KEY), hudi_table("t", KEY, options), copy)


def registration(job):
    (write,) = job._definition().writes
    return write.catalog


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: hj.Hive("127.0.0.1:9083"), "thrift://host:port"),
        (lambda: hj.Hive("thrift://127.0.0.1"), "thrift://host:port"),
        (lambda: hj.Hive("thrift://127.0.0.1:99999"), "thrift://host:port"),
        (lambda: hj.Hive("thrift://hive:s3cret@127.0.0.1:1"), "with no login"),
        (lambda: hj.Hive(None), "thrift://host:port"),
        (lambda: hj.Hive("thrift://127.0.0.1:1", database=""), "database"),
        (lambda: hj.Glue("Ireland"), "eu-west-1"),
        (lambda: hj.Glue(catalog_id=123456789012), "catalog_id"),
        (lambda: hj.Glue(endpoint="http://me:s3cret@127.0.0.1:1"), "endpoint"),
        (lambda: hj.Job("job", catalog="thrift://127.0.0.1:1"), "hj.Hive("),
    ],
)
def test_unfit_arguments(make, words):
    with pytest.raises(hj.Error, match=re.escape(words)) as refused:
        make()
    assert "s3cret" not in str(refused.value)


@pytest.mark.sql
def test_a_script_has_the_defaults_of_hudis_connector(script):
    job = script(f"{HIVE}, 'hive_sync.password' = 's3cret', 'hive_sync.skip_ro_suffix' = 'true'")
    assert registration(job) == {
        "address": {"kind": "hive", "uri": "thrift://127.0.0.1:1,thrift://127.0.0.1:2"},
        "database": "shop",
        "table": "t",
        "views": "NO_RO_SUFFIX",
        "timestampsAsNumbers": False,
        "needsDatabase": False,
        "properties": {},
        "serdeProperties": {},
    }
    assert "ignores 'hive_sync.password'" in job.notices[0]
    assert "s3cret" not in job.notices[0]


@pytest.mark.sql
def test_glue_and_a_sync_that_is_off(script):
    glue = registration(script(f"{ON}, 'hive_sync.mode' = 'GLUE', 'hive_sync.table' = 'u'"))
    assert (glue["address"]["kind"], glue["table"]) == ("glue", "u")
    off = script("'hive_sync.db' = 'x'")
    assert registration(off) is None
    assert "'hive_sync.enabled' is not 'true'" in off.notices[0]


@pytest.mark.sql
@pytest.mark.parametrize(
    ("options", "words"),
    [
        (ON, "lacks the option 'hive_sync.metastore.uris'"),
        (f"{ON}, 'hive_sync.metastore.uris' = 'host:9083'", "thrift://host:port"),
        (f"{HIVE}, 'hive_sync.mode' = 'jdbc'", "use 'hms' or 'glue'"),
        (f"{HIVE}, 'hive_sync.tabel' = 'u'", "hive_sync.table"),
        (f"{HIVE}, 'hive_sync.file_format' = 'ORC'", "use 'PARQUET'"),
        (f"{HIVE}, 'hive_sync.partition_fields' = 'id'", "than it is partitioned by"),
        (f"{HIVE}, 'hive_sync.partition_extractor_class' = 'a.B'", "day=2024-05-01"),
        (f"{HIVE}, 'hive_sync.table_properties' = 'alone'", "key=value"),
        ("'hoodie.datasource.hive_sync.enable' = 'true'", "'hive_sync.enabled'"),
    ],
)
def test_options_that_are_refused(script, options, words):
    with pytest.raises(hj.Error, match=f"(?s)line 3: .*{re.escape(words)}"):
        script(options)
