"""`check`, and the same check at the start of every `submit`."""

import json
import re

import pytest

import hudijoin as hj
from hudijoin.cli.check import check
from hudijoin.cli.plan import plan
from support import servers
from support.database import Database
from support.polling import catch_up
from support.ports import free_port

SLOW = pytest.mark.slow

FAMILY = """
CREATE TABLE customer (id INT PRIMARY KEY);
CREATE TABLE orders (id INT PRIMARY KEY, cid INT,
    CONSTRAINT `by, customer` FOREIGN KEY (cid) REFERENCES customer (id) {});
INSERT customer VALUES (1), (2); INSERT orders VALUES (10, 1), (20, 2)
"""


def assert_findings(findings, *patterns):
    """The findings match the patterns in order, and each has a fix."""
    texts = [str(finding) for finding in findings]
    assert all(finding.fix for finding in findings), texts
    assert len(texts) == len(patterns), texts
    for pattern, text in zip(patterns, texts, strict=True):
        assert re.search(pattern, text, re.S), (pattern, texts)


@pytest.fixture
def mirror(new_job):
    def make(source, *tables):
        job = new_job()
        for table in tables:
            job.write(source[table], table, buckets=1)
        return job

    return make


def test_every_problem_in_one_pass(db, new_job, tmp_path):
    db.run(
        FAMILY.format("ON DELETE CASCADE") + "; CREATE TABLE heap (id INT UNIQUE);"
        "CREATE TABLE old (id INT PRIMARY KEY) ENGINE = MyISAM; CREATE VIEW seen AS SELECT 1 AS id;"
        f"CREATE TABLE `a.b` (id INT PRIMARY KEY); REVOKE REPLICATION SLAVE ON *.* FROM {db.name}"
    )
    job = new_job(options={"taskmanager.memory.managd.size": "1g"})
    for table in ("orders", "heap", "old", "seen", "a.b", "custmer"):
        job.write(db[table], table.replace(".", ""))
    job.write(db["customer"].select("phone"), "phones")
    job.write(job.read("orders").join(db["customer"], on="code"), "wide")
    job.write(hj.MySQL(f"mysql://cdc@127.0.0.1:{free_port()}/shop")["orders"], "away")
    job.write(hj.MySQL(db.url + "2", hj.env("UNSET"), tls="required")["orders"], "locked")
    job.write(hj.MySQL(db.url, "wrong", tls="disabled")["orders"], "refused")
    job.write(db["customer"], "misplaced", path=f"{__file__}/lake")

    with db.setting(binlog_format="MIXED", binlog_row_image="MINIMAL"):
        result = job.check()
        with pytest.raises(hj.Error) as refusal:
            job.submit()

    assert not result.ok
    assert_findings(
        result.problems,
        "test_check.py, which is a file, not a folder",
        "`a.b` holds a dot",
        r"no table shop\d+.custmer .*Did you mean customer\?",
        r"heap has no primary key.*ADD PRIMARY KEY \(`id`\)",
        "old has the engine MyISAM",
        "seen is a view",
        "binlog_format=MIXED",
        "binlog_row_image=MINIMAL.*SET GLOBAL binlog_row_image = 'FULL'",
        f"GRANT REPLICATION SLAVE, REPLICATION CLIENT ON \\*.\\* TO `{db.name}`@`%`",
        r"MySQL at 127.0.0.1:\d+ does not answer",
        "UNSET is not set",
        f"refused the user {db.name} with this password",
        "Flink has no option",
        "column phone",
        "column code, which its left side does not have.*one of id, cid",
        "folders cannot be used",
    )
    assert str(refusal.value) == "\n\n".join(map(str, result.problems))
    assert not list(tmp_path.iterdir())


def test_a_user_who_may_not_ask_where_the_binlog_ends(db, mirror):
    db.run(f"CREATE TABLE t (id INT PRIMARY KEY); REVOKE REPLICATION CLIENT ON *.* FROM {db.name}")
    with pytest.raises(hj.Error, match="may not read the binlog") as refusal:
        mirror(db, "t").plan()
    assert refusal.value.cause == "access_denied"


def test_names_are_found_whatever_the_servers_defaults(db, mirror):
    db.run(r"CREATE TABLE `订单?\x` (b INT, a INT, PRIMARY KEY (a, b))")
    job = mirror(db)
    job.write(db[r"订单?\x"], "odd")
    with db.setting(sql_mode="NO_BACKSLASH_ESCAPES,ANSI_QUOTES", sql_select_limit=1):
        table = job.plan().tables["odd"]
    assert (list(table.columns), table.key) == (["b", "a"], ["a", "b"])


@SLOW
@pytest.mark.kafka
def test_problems_of_topics_come_in_the_same_pass(db, kafka, new_job):
    db.run("CREATE TABLE heap (id INT)")
    topic = kafka.topic()
    topic.send("a")
    job = new_job()
    job.write(topic.stream("csv", "id STRING"), "trimmed")
    catch_up(job)
    assert job.check().ok

    topic.send("b", "c")
    topic.delete_before(2)
    absent, lost = (hj.Kafka(kafka.address, name, "csv", "id INT", "id") for name in ("a", "b"))
    job.write(absent, "absent")
    job.write(lost.join(db["heap"], on="id"), "joined")
    assert_findings(
        job.check().problems,
        "heap has no primary key",
        "has deleted the offsets 1 to 1",
        "has no topic a",
        "has no topic b",
    )


def test_what_the_verb_prints(db, mirror, capsys):
    db.run(FAMILY.format("ON UPDATE CASCADE"))
    with db.setting(binlog_expire_logs_seconds=7200):
        check(mirror(db, "orders"), None, as_json=False)
        page = capsys.readouterr().out
        with pytest.raises(hj.Error, match="Job job has 1 problem"):
            check(mirror(db, "orders", "gone"), None, as_json=True)
        result = json.loads(capsys.readouterr().out)
    assert re.fullmatch(r"Warning: .*for 2 hours.*\nFix: .*\n\nJob job can run.\n", page)
    assert (result["ok"], len(result["problems"]), len(result["warnings"])) == (False, 1, 1)
    assert result["problems"][0].keys() == {"found", "fix"}


def test_like_problems_are_told_once_and_last(db, mirror, capsys):
    names = [f"old{n}" for n in range(5)]
    db.run(";".join(f"CREATE TABLE {name} (id INT PRIMARY KEY) ENGINE = MyISAM" for name in names))
    with db.setting(binlog_expire_logs_seconds=7200), pytest.raises(hj.Error, match="5 problems"):
        check(mirror(db, *names), None, as_json=False)
    warning, problem = capsys.readouterr().out.strip().split("\n\n")
    assert warning.startswith("Warning: ")
    assert problem.startswith(f"Problem: {db.name}.old0 has the engine MyISAM")
    assert problem.endswith("The same for 4 more besides old0: old1, old2, old3, old4.")


def test_the_plan_of_many_tables_starts_with_what_changes(db, mirror, capsys):
    names = [f"t{n:02}" for n in range(12)]
    db.run(";".join(f"CREATE TABLE {name} (id INT PRIMARY KEY, n INT)" for name in names))
    job = mirror(db, *names)
    both = hj.union(a=job.read("t00"), b=job.read("t01")).group_by("n").agg(rows="count(*)")
    job.write(job.read("t02").latest(by="n", order_by="id").join(both, on="n"), "wide")

    plan(job, False, False, as_json=False, ddl=False, every=False)
    summary, wide, _ = capsys.readouterr().out.split("\n\n")
    assert summary.splitlines() == [
        "t00 is created and loaded.",
        f"The same for 12 more besides t00: {', '.join(names[1:])}, wide.",
    ]
    assert wide.splitlines()[5:9] == [
        "  latest   t02 for each n: the first by id DESC",
        "  union    a = t00, b = t01, told apart by _shard",
        "  group    (t00, t01) by n: rows = count(*)",
        "  join     t02 inner join (t00, t01) on n = n",
    ]
    plan(job, False, False, as_json=False, ddl=False, every=True)
    assert capsys.readouterr().out.count("\n  columns  id INT, n INT") == 13


@pytest.mark.parametrize(
    ("version", "setting", "problems", "warnings"),
    [
        ("8.4", {}, [], []),
        ("8.4", {"binlog_row_image": "NOBLOB"}, ["binlog_row_image=NOBLOB"], []),
        ("8.4", {"binlog_row_value_options": "PARTIAL_JSON"}, ["PARTIAL_JSON"], []),
        ("8.4", {"binlog_expire_logs_seconds": 7200}, [], ["for 2 hours"]),
        ("8.4", {"binlog_transaction_compression": 1}, [], []),
        pytest.param("8.0", {"gtid_mode": "OFF_PERMISSIVE"}, [], [], marks=SLOW),
        pytest.param("5.7", {"binlog_format": "STATEMENT"}, ["=STATEMENT"], [], marks=SLOW),
    ],
)
def test_settings(db_on, mirror, version, setting, problems, warnings):
    db = db_on(version)
    db.run(FAMILY.format("ON DELETE RESTRICT ON UPDATE NO ACTION"))
    with db.setting(**setting):
        result = mirror(db, "orders", "customer").check()
    assert_findings(result.problems, *problems)
    assert_findings(result.warnings, *warnings)


@SLOW
def test_the_binlog_off(mirror):
    with servers.mysql("5.7", binlog=False) as server, Database(server, "quiet") as db:
        db.run("CREATE TABLE t (id INT PRIMARY KEY)")
        assert_findings(mirror(db, "t").check().problems, "has its binlog off")


@SLOW
def test_rds_is_asked_for_its_own_retention(mirror):
    """A plain server with the table, the procedure and the binlog's name that RDS has."""
    with (
        servers.mysql("5.7", "--log-bin=mysql-bin-changelog") as server,
        Database(server, "rds") as db,
    ):
        db.run(
            "CREATE TABLE t (id INT PRIMARY KEY);"
            "CREATE TABLE mysql.rds_configuration (name TEXT, value TEXT, description TEXT);"
            "INSERT mysql.rds_configuration VALUES"
            " ('source delay', '0', ''), ('binlog retention hours', NULL, '');"
            "CREATE PROCEDURE mysql.rds_show_configuration() SELECT * FROM mysql.rds_configuration"
        )
        job = mirror(db, "t")
        (unknown,) = job.check().warnings
        db.run(unknown.fix.removeprefix("run ").removesuffix("."))
        fix = r"rds_set_configuration\('binlog retention hours', 72\)"
        assert_findings(job.check().warnings, f"no longer than it must.*{fix}")

        db.run(
            "DROP PROCEDURE mysql.rds_show_configuration;"
            "GRANT SELECT ON mysql.rds_configuration TO rds"
        )
        keep = "UPDATE mysql.rds_configuration SET value = {} WHERE name LIKE 'binlog%'"
        db.run(keep.format(3))
        assert_findings(job.check().warnings, f"for 3 hours.*{fix}")
        db.run(keep.format(72))
        assert_findings(job.check().warnings)


@SLOW
def test_a_filter_a_replica_that_logs_nothing_and_a_tagged_gtid(own_server, mirror):
    with Database(own_server, "unlogged") as db:
        db.run(
            "CREATE TABLE t (id INT PRIMARY KEY);"
            "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1';"
            "SET gtid_next = 'AUTOMATIC:mine'; CREATE DATABASE tagged; SET gtid_next = 'AUTOMATIC'"
        )
        try:
            result = mirror(db, "t").check()
        finally:
            db.run("RESET REPLICA ALL; RESET BINARY LOGS AND GTIDS")
    assert_findings(
        result.problems, "GTID tag mine", "binlog-ignore-db=unlogged", "log_replica_updates=ON"
    )
    assert_findings(result.warnings, "filters its binlog")


@pytest.mark.parametrize("version", [pytest.param("5.7", marks=SLOW), "8.4"])
def test_grants_on_single_tables_and_columns_hide_nothing(db_on, mirror, version):
    db = db_on(version)
    db.run(
        FAMILY.format("ON DELETE SET NULL ON UPDATE CASCADE") + ";"
        "CREATE TABLE staff (id INT PRIMARY KEY, pay INT);"
        f"REVOKE SELECT ON {db.name}.* FROM {db.name}; GRANT SELECT ON orders TO {db.name};"
        f"GRANT SELECT (id) ON staff TO {db.name}"
    )
    result = mirror(db, "orders", "customer", "staff").check()
    assert_findings(
        result.problems,
        f"has no table .*GRANT SELECT ON `{db.name}`.`customer`",
        f"GRANT SELECT ON `{db.name}`.`staff`",
        f"cascades from .*GRANT SELECT ON `{db.name}`.`customer`",
    )
    assert not result.warnings


@SLOW
def test_another_server_is_taken_only_with_a_refill(db, server_5_7, mirror):
    db.run("CREATE TABLE t (id INT PRIMARY KEY); INSERT t VALUES (1)")
    catch_up(mirror(db, "t"))
    with Database(server_5_7, db.name) as other:
        other.run("CREATE TABLE t (id INT PRIMARY KEY)")
        assert_findings(mirror(other, "t").check().problems, "another MySQL server.*--refill t`")
        other.run("INSERT t VALUES (2)")
        job = mirror(other, "t")
        catch_up(job, refill="t")
        other.assert_equals("SELECT * FROM t", job.table_path("t"))
