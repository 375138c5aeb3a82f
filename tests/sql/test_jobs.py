"""Scripts against real servers. The oracle of a query is the same text in MySQL."""

import json
import os
import re
from datetime import datetime
from decimal import Decimal

import pytest

import hudijoin as hj
from hudijoin.cli.main import main
from support import lake, scripts
from support.command import ROOT
from support.database import PASSWORD, Database, assert_same_rows
from support.polling import catch_up, until
from support.scripts import CATALOG, KEY, hudi_table, kafka_table, mysql_table

pytestmark = [pytest.mark.sql, pytest.mark.slow]

EXAMPLE = (ROOT / "examples/orders_wide.sql").read_text()
SET_UP = (ROOT / "examples/scenario_a.sql").read_text().split("\n\n")[0]

TABLES = """
CREATE TABLE o (id INT PRIMARY KEY, cid INT, price DECIMAL(6,2), num INT, code VARCHAR(9));
CREATE TABLE c (id BIGINT PRIMARY KEY, name VARCHAR(20), rid INT);
CREATE TABLE r (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE, open TINYINT(1));
CREATE TABLE typed (id INT UNSIGNED PRIMARY KEY, flag BOOLEAN, tiny TINYINT, made DATETIME(6),
    seen TIMESTAMP(3) NULL, born DATE, unread TEXT);
"""
SOURCES = {
    "o": f"{KEY}, cid INT, price DECIMAL(6, 2), num INT, code VARCHAR(9)",
    "c": "id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, rid INT",
    "r": "id INT, code STRING, `open` TINYINT",
}
BOTH_KEYS = "a INT, b BIGINT, PRIMARY KEY (a, b) NOT ENFORCED"
QUERIES = {
    "star": (SOURCES["c"], "SELECT * FROM c"),
    "computed": (
        f"{KEY}, total DECIMAL(12, 2), wider BIGINT, label STRING, nothing INT",
        "SELECT id, price * num, num, CASE WHEN num > 2 THEN CONCAT(code, '的''s') END, NULL FROM o"
        " WHERE num BETWEEN 1 AND 8 AND (cid IS NULL OR cid NOT IN (3, 4))",
    ),
    "key_on_the_right": (
        f"name STRING, {KEY}",
        "SELECT c.name, o.id FROM c, o WHERE c.id = o.cid AND o.num + c.rid > 2",
    ),
    "snowflake": (
        f"{KEY}, name STRING, region STRING",
        "SELECT x.id, y.name, z.code FROM o AS x LEFT JOIN c y ON x.cid = y.id AND y.rid <> 2"
        " LEFT JOIN r z ON z.id = y.rid",
    ),
    "padded": (
        f"{KEY}, known INT",
        "SELECT o.id, v.known FROM (SELECT id, 1 AS known FROM c) v RIGHT JOIN o ON v.id = cid + 1",
    ),
    "unmatched": (KEY, "SELECT o.id FROM o LEFT JOIN c ON cid = c.id WHERE c.id IS NULL"),
    "by_text": (f"{KEY}, region INT", "SELECT o.id, r.id FROM o JOIN r USING (code)"),
    "pairs": (BOTH_KEYS, "SELECT o.id, c.id FROM o JOIN c ON o.num = c.rid"),
}
CHANGES = [
    "INSERT INTO r VALUES (1, 'north', 1), (2, 'south', 0);"
    "INSERT INTO c VALUES (1, 'Ann', 1), (2, '李', 2), (3, NULL, 3), (4, 'Dee', 1);"
    "INSERT INTO o VALUES (10, 1, 1.25, 3, 'NORTH'), (11, 2, 2, 1, 'south'), (12, NULL, NULL, 2,"
    " NULL), (13, 9, 0.5, 9, 'west'), (14, 3, 7, 1, 'north')",
    "UPDATE o SET num = 9, cid = 2 WHERE id = 10; UPDATE o SET num = 3 WHERE id = 13;"
    "DELETE FROM o WHERE id = 11; UPDATE c SET rid = 1 WHERE id = 2; DELETE FROM c WHERE id = 3;"
    "UPDATE r SET code = 'west' WHERE id = 2; INSERT INTO c VALUES (9, 'Ivy', 2)",
]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def shop(server):
    with Database(server, "scripted") as db:
        db.run(TABLES)
        yield db


def load(db, *lines):
    return scripts.load(scripts.pointed_at(db, "\n".join([CATALOG, *lines])))


def rows(job, name):
    found = hj.read_table(job.table_path(name)).to_pylist()
    return [tuple(value for column, value in row.items() if column != "_key") for row in found]


def by_position(found):
    return [dict(enumerate(row)) for row in found]


def test_queries_give_the_rows_of_mysql(db):
    db.run(TABLES)
    db.run(
        "INSERT INTO typed VALUES (4000000000, TRUE, -3, '2026-01-02 03:04:05.678912',"
        " '2026-01-02 03:04:05.678', '1999-12-31', 'x')"
    )
    typed = (
        "id BIGINT PRIMARY KEY NOT ENFORCED, flag BOOLEAN, tiny TINYINT, made TIMESTAMP({}),"
        " seen TIMESTAMP_LTZ(3), born DATE"
    )
    job = load(
        db,
        *(mysql_table(name, columns) for name, columns in SOURCES.items()),
        *(hudi_table(name, columns) for name, (columns, _) in QUERIES.items()),
        mysql_table("typed", typed.format(6) + ", plus AS tiny + 1, proc AS PROCTIME()"),
        hudi_table("typed", typed.format(3) + ", plus DECIMAL(12, 1)"),
        "EXECUTE STATEMENT SET BEGIN",
        *(f"INSERT INTO lake.shop.{name} {query};" for name, (_, query) in QUERIES.items()),
        "INSERT INTO lake.shop.typed SELECT id, flag, tiny, made, seen, born, plus FROM typed;",
        "END;",
    )
    with job.submit() as run:
        for statements in CHANGES:
            db.run(statements)
            run.wait_until_caught_up(timeout=90)
            for name, (_, query) in QUERIES.items():
                with db.connect() as connection, connection.cursor() as cursor:
                    assert cursor.execute(query), name
                    assert_same_rows(by_position(rows(job, name)), by_position(cursor), name)
        assert job.verify().equal
    made = datetime(2026, 1, 2, 3, 4, 5, 678000)
    ((*values, born, plus),) = rows(job, "typed")
    assert values[:3] == [4000000000, True, -3]
    assert [each.replace(tzinfo=None) for each in values[3:]] == [made, made]
    assert (str(born), plus) == ("1999-12-31", Decimal("-2.0"))
    assert any("gets a first column _key" in notice for notice in run.notices)


def test_every_verb_takes_the_example_which_resumes_a_python_job(
    db, cli, new_job, capsys, monkeypatch
):
    def verb(name, *more, status=0):
        """In this process, whose JVM is running already."""
        assert main([name, "orders.SQL", *more]) == status, capsys.readouterr()
        return capsys.readouterr()

    db.run(SET_UP)
    script = scripts.pointed_at(db, EXAMPLE, "${SHOP_PASSWORD}") + "SELECT * FROM lake.shop.wide;"
    (cli.folder / "orders.SQL").write_text(script, encoding="utf-8-sig", newline="\r\n")
    assert "SHOP_PASSWORD is not set" in verb("plan", status=1).err

    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    checked = verb("check")
    assert "Job orders can run." in checked.out
    assert "A bare SELECT is skipped" in checked.err
    db.run("ALTER TABLE orders RENAME COLUMN num TO amount")
    assert re.search(r"orders.SQL, line 13: .* column num", verb("check", status=1).out)
    db.run("ALTER TABLE orders RENAME COLUMN amount TO num")

    job = new_job("orders")
    job.write(db["orders"], "orders")
    job.write(db["product"], "product")
    wide = job.read("orders").join(job.read("product"), on="id").select("id", "name", "num")
    job.write(wide, "wide")
    catch_up(job)
    tables = json.loads(verb("plan", "--json").out)["tables"]
    assert [(each["action"], each["reason"]) for each in tables.values()] == [("resume", None)] * 3
    assert tables["wide"]["inputs"] == ["orders", "product"]

    cli.environment |= db.environment
    submit = cli.start("submit", "orders.SQL").until_following()
    assert "Resuming job orders" in submit.err
    assert re.search(r"orders.SQL, line \d+: A bare SELECT is skipped.*show --follow", submit.err)
    db.run("INSERT INTO orders VALUES (2, 13); INSERT INTO product VALUES (2, 'door')")
    assert "wide: 2 rows, equal" in verb("verify").out

    monkeypatch.delenv("SHOP_PASSWORD")
    assert json.loads(verb("status", "--json").out)["state"] == "running"
    verb("stop")
    submit.ends_with(0)
    shown = verb("show", "wide", "--format", "csv").out
    assert shown.split() == ["id,name,num", "1,phone,2", "2,door,13"]
    stored = [file.read_text() for file in cli.folder.glob("lake.hudijoin/orders/**/*.json")]
    assert stored
    assert not any(PASSWORD[:6] in text for text in stored)


@pytest.mark.parametrize(
    ("source", "sink", "query", "words"),
    [
        (f"{KEY}, \nNum INT", KEY, "SELECT id FROM o", "line 4: .* column Num, which its source"),
        (f"{KEY}, \nprice DOUBLE", KEY, "SELECT id FROM o", "line 4: .* DOUBLE, but is decimal"),
        (f"{KEY}, \nnum SMALLINT", KEY, "SELECT id FROM o", "line 4: .* values would change"),
        (
            "id INT, cid INT PRIMARY KEY NOT ENFORCED",
            KEY,
            "SELECT cid FROM o",
            r"line 3: .* its source has the key \(id\)",
        ),
        (SOURCES["o"], f"{KEY}, n INT", "SELECT id, code FROM o", "line 5: .* by position"),
        (SOURCES["o"], f"{KEY}, n INT", "SELECT cid, id FROM o", r"line 5: .* identified by \(n\)"),
        (SOURCES["o"], KEY, "SELECT o.id FROM o JOIN c ON num = rid", "line 5: .* tell its rows"),
        (SOURCES["o"], KEY, "SELECT o.id FROM o FULL JOIN c ON cid = c.id", "line 5: .* is FULL"),
        (SOURCES["o"], KEY, "SELECT o.id FROM o JOIN c ON code = c.id", "line 5: .* exactly"),
        (SOURCES["o"], KEY, "SELECT id FROM o WHERE nvl2(num)", "line 5: .* signature nvl2"),
        (
            SOURCES["o"],
            f"{KEY}, `a b` INT",
            "SELECT id, num FROM o",
            "line 5: .*'a b'.*\n.* CREATE",
        ),
        (
            SOURCES["o"],
            KEY,
            "SELECT /*+ STATE_TTL('o' = '1d') */ o.id FROM o JOIN c ON cid = c.id",
            "line 5: .* no mirror .*\n.*SET 'hudijoin.on-stale' = 'report'",
        ),
    ],
)
def test_what_a_script_declares_is_held_against_mysql(shop, tmp_path, source, sink, query, words):
    tables = mysql_table("c", SOURCES["c"]), mysql_table("o", source), hudi_table("t", sink)
    job = load(shop, *tables, f"INSERT INTO lake.shop.t {query}")
    with pytest.raises(hj.Error, match=words) as refusal:
        job.submit()
    assert str(refusal.value).startswith("job.sql, line ")
    assert refusal.value.cause == ("column_missing" if "Num" in source else "invalid_job")
    assert [file.name for file in tmp_path.iterdir()] == ["job.sql"]


def test_a_ttl_finds_the_mirror_that_the_script_fills(shop):
    job = load(
        shop,
        *(mysql_table(name, SOURCES[name]) for name in "oc"),
        hudi_table("o", SOURCES["o"]),
        hudi_table("t", f"{KEY}, name STRING"),
        "INSERT INTO lake.shop.o SELECT * FROM o;",
        "INSERT INTO lake.shop.t SELECT /*+ STATE_TTL('o' = '1h') */ o.id, name",
        "FROM o LEFT JOIN c ON cid = c.id;",
    )
    (join,) = job.plan().tables["t"].joins
    assert (join.how, join.ttl_seconds, join.on_stale) == ("left", {"left": 3600}, "repair")


@pytest.mark.kafka
def test_a_filter_passes_over_records_unless_the_topic_has_a_key(kafka):
    topic = kafka.topic()
    topic.send("1,30,1", "1,5,3", "2,5,9", "2,40,2", "2,41,1", "3,6,1")
    columns = "age INT, ts BIGINT"
    script = [
        CATALOG,
        kafka_table("records", f"id INT, {columns}"),
        kafka_table("versions", f"{KEY}, {columns}"),
        *(hudi_table(name, f"{KEY}, {columns}") for name in ("adults", "young")),
        "INSERT INTO lake.shop.adults SELECT * FROM records AS r WHERE r.age >= 18;",
        "INSERT INTO lake.shop.young SELECT * FROM versions WHERE age < 18;",
    ]
    place = {"topic": topic.name, "properties.bootstrap.servers": kafka.address}
    job = scripts.load(scripts.with_options("\n".join(script), place))
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert sorted(rows(job, "adults")) == [(1, 30, 1), (2, 40, 2)]
        assert sorted(rows(job, "young")) == [(1, 5, 3), (2, 5, 9), (3, 6, 1)]
        topic.send("3,20,2")
        assert job.verify().equal
    assert sorted(rows(job, "adults")) == [(1, 30, 1), (2, 40, 2), (3, 20, 2)]
    assert sorted(rows(job, "young")) == [(1, 5, 3), (2, 5, 9)]


@pytest.mark.kafka
def test_scenario_b(kafka, tmp_path):
    topic = kafka.topic()
    topic.send("0,Before,1,2026-01-01,north")
    place = {"topic": topic.name, "properties.bootstrap.servers": kafka.address}
    script = scripts.with_options((ROOT / "examples/people.sql").read_text(), place)
    job, people = scripts.load(script), tmp_path / "lake/people"
    with job.submit() as run:
        empty = hj.read_table(people)
        assert (empty.column_names, len(empty)) == (["id", "name", "age", "ts", "loc"], 0)

        run.wait_until_caught_up(timeout=60)
        record = tmp_path / "lake/people.hudijoin/job"
        topic.send("1,Ann,31,2026-01-02,north", '2,"Li, 雷",,2026-01-02,south')
        sent = lake.newest_checkpoint(record)
        # Nothing waits for the job here, so these arrive by the script's interval alone.
        until(lambda: len(rows(job, "people")) == 2, "both rows show")
        # The checkpoint after `sent` may have been under way.
        assert max(checkpoint for checkpoint, _ in lake.commits(people)) <= sent + 2

        topic.send("1,Ann,32,2026-01-03,south", "2,Late,9,2026-01-01,north")
        run.wait_until_caught_up(timeout=60)
    assert sorted(rows(job, "people")) == [
        ("1", "Ann", 32, "2026-01-03", "south"),
        ("2", "Li, 雷", None, "2026-01-02", "south"),
    ]
    assert "hoodie.table.type=COPY_ON_WRITE" in (people / ".hoodie/hoodie.properties").read_text()
    assert list(people.glob("*south/*.parquet"))
    assert topic.committed("lake") == 5


def test_scenario_b_is_refused_on_another_flink(cli):
    installed = cli.folder / "site/apache_flink_libraries-1.20.3.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Name: apache-flink-libraries\nVersion: 1.20.3\n")
    others = filter(None, [cli.environment.get("PYTHONPATH")])
    cli.environment["PYTHONPATH"] = os.pathsep.join([str(installed.parent), *others])
    refusal = cli.run("submit", ROOT / "examples/people.sql", status=1).err
    assert "Flink 1.20.3 is installed, and hudijoin's jars need 2.2.1" in refusal
    assert not (cli.folder / "lake").exists()
