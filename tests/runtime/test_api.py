"""Describing a job: no server and no JVM."""

import subprocess
import sys
from datetime import timedelta
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hudijoin as hj
from hudijoin.api.arguments import millis

SHOP = hj.MySQL("mysql://cdc@127.0.0.1/shop")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("5s", 5000),
        (" 5 S ", 5000),
        ("5\N{NO-BREAK SPACE}sec", 5000),
        ("1.5 min", 90_000),
        ("250ms", 250),
        ("30 Days", 2_592_000_000),
        (timedelta(hours=1), 3_600_000),
    ],
)
def test_durations(typed, expected):
    assert millis(typed, "ttl") == expected


@pytest.mark.parametrize("typed", [5, "5", "1M", "1,5s", "-1s", "0s", "1h30m", "9" * 400 + "d"])
def test_durations_that_are_ambiguous_or_out_of_range(typed):
    with pytest.raises(hj.Error, match="ttl="):
        millis(typed, "ttl")


@pytest.mark.parametrize(
    "url",
    [
        "mysql://cdc@db.example:3306/shop",
        " mysql://cdc@DB.example/shop/\n",
        "jdbc:mysql://cdc@db.example/shop",
        "mysql+pymysql://cdc@db.example/shop",
    ],
)
def test_urls_as_they_are_pasted(url):
    assert repr(hj.MySQL(url)) == "MySQL('mysql://cdc@db.example:3306/shop')"


@settings(derandomize=True, max_examples=200, database=None)
@given(st.text("/?#@:[]%& a1é", max_size=4))
def test_a_password_in_the_url_is_read_whole_or_refused_and_never_shown(awkward):
    password = f"hunter{awkward}2"
    for spelt in (password, quote(password, safe="")):
        try:
            shop = hj.MySQL(f"mysql://cdc:{spelt}@db.example/shop")
        except hj.Error as error:
            shown = str(error)
            assert spelt == password
        else:
            shown = repr(shop) + repr(shop["orders"])
            assert repr(shop) == "MySQL('mysql://cdc@db.example:3306/shop')"
            assert "%" in password or shop["orders"].login.reveal_password() == password
        assert "hunter" not in shown


@pytest.mark.parametrize("name", ["", "..", "../up", "a/b", ".hidden", "a:b", "x" * 61, None])
def test_a_name_cannot_leave_the_warehouse(name):
    with pytest.raises(hj.Error, match="cannot be a folder's name"):
        hj.Job("job", warehouse="lake").write(SHOP["orders"], name)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda job: job.write("orders", SHOP["orders"]), "is a str, not a stream"),
        (lambda job: job.write(SHOP["a"], "a", table_type="cow"), "copy_on_write"),
        (lambda job: job.write(SHOP["a"], "a", buckets=0), "1 to 4096"),
        (
            lambda job: [job.write(SHOP["a"], "a") for _ in range(2)],
            "name or the folder of table a",
        ),
        (lambda job: SHOP["a"].join(SHOP["b"], on="id", how="cross"), "is not a join"),
        (lambda job: SHOP["a"].join(SHOP["b"], on="id", ttl={"both": "1d"}), "names a side"),
        (lambda job: SHOP["a"].select(), "names no column"),
        (lambda job: SHOP["a"].select(["id", "name"]), "a string of its own"),
        (lambda job: SHOP["a"].where("x" * 20_001), "takes up to 20,000"),
        (lambda job: SHOP["a"].join(SHOP["b"], on=[]), "no columns"),
        (lambda job: SHOP["a"].join(SHOP["b"], on={"cid", "id"}), "does not name columns"),
        (lambda job: job.submit(), "writes no table"),
        (lambda job: hj.Job("job", warehouse="gs://bucket/lake"), "hdfs:// or s3a://"),
        (lambda job: hj.Job("job", warehouse="s3a://bucket/"), "root of a file system"),
        (lambda job: hj.Job("job", warehouse="s3a://key:secret@bucket/lake"), "has a login"),
        (lambda job: hj.Job("job", warehouse="s3a:/bucket/lake"), "URL as a string"),
        (lambda job: hj.Job("job", warehouse="~no such user/lake"), "give a full path"),
        (lambda job: hj.Job("job").read("orders"), "warehouse="),
        (lambda job: hj.env("HUDIJOIN_UNSET").reveal(), "HUDIJOIN_UNSET is not set"),
    ],
)
def test_mistakes(new_job, mistake, words):
    with pytest.raises(hj.Error, match=words):
        mistake(new_job())


def test_describing_a_job_starts_nothing_and_connects_nowhere(tmp_path):
    script = """
import sys
import hudijoin as hj
events = []
sys.addaudithook(lambda name, _: events.append(name))
shop = hj.MySQL("mysql://cdc@127.0.0.1/shop", password=hj.env("UNSET"))
job = hj.Job("job", warehouse="lake")
job.write(shop["a"].join(job.read("b"), on="id"), "wide")
print([name for name in events if name.startswith(("socket.", "subprocess.", "os.mkdir"))])
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"[]\n"


@pytest.mark.parametrize("target", ["", "flink:99999", "http://me:s3cret@flink", "http://flink/#/"])
def test_a_target_that_is_no_address(target, tmp_path):
    job = hj.Job("job", warehouse=tmp_path)
    job.write(hj.Kafka("broker:9092", "topic", "json", "id INT", "id"), "table")
    with pytest.raises(hj.Error, match="not the address of a Flink cluster") as refusal:
        job.submit(target)
    assert "s3cret" not in str(refusal.value)
