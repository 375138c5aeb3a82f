"""Every pairing of column types joins as in MySQL or is refused, and no two keys meet."""

import itertools

import pytest

import hudijoin as hj
from support.database import Database, assert_same_rows, assert_verified
from support.stops import assert_paused, assert_stops_once

pytestmark = pytest.mark.slow

POINT = "ST_GeomFromText('POINT(1 1)')"
TOP = "18446744073709551615"
DAY = "'2024-01-01'"
# Types that join with each other, and values of each. All of a family hold its first value.
FAMILIES = [
    {
        "TINYINT": ["0", "1", "-1", "24", "NULL"],
        "INT UNSIGNED": ["0", "1", "2024", "4294967295"],
        "BIGINT": ["0", "1", "-1", "9007199254740992", "9007199254740993"],
        "BIGINT UNSIGNED": ["0", "1", "9007199254740993", TOP],
        "DECIMAL(10,2)": ["0", "1", "1.5", "-1", "2024"],
        "DECIMAL(50,3)": ["0", "1", "1.5", "-1", TOP, "1" + "0" * 40, "NULL"],
        "DECIMAL(65,5)": ["0", "1", "1.5", "1.50001", "1" + "0" * 40],
        "YEAR": ["0", "2024", "2001"],
        "BIT(1)": ["0", "1"],
        "BIT(5)": ["0", "1", "24"],
        "BIT(8)": ["0", "1", "2", "255", "NULL"],
        "BIT(16)": ["0", "1", "2", "256", "2024"],
        "BIT(64)": ["0", "1", "4294967295", TOP],
    },
    {
        "CHAR(5)": ["'a'", "'A '", "''", "'b,a'"],
        "VARCHAR(5)": ["'a'", "'a '", "'á'", "'1'", "'a,b'", "NULL"],
        "TEXT CHARACTER SET latin1": ["'a'", "'A '", "'á'"],
        "ENUM('a','b','1')": ["1", "2", "3"],
        "ENUM('B','','a')": ["3", "1", "2"],
        "SET('a','b')": ["1", "0", "2", "3"],
        "SET('b','a')": ["2", "0", "1", "3"],
    },
    {
        "BINARY(25)": [POINT, "x'01'", "''"],
        "VARBINARY(30)": [POINT, "x'01'", "x'0001'", "RPAD(x'01', 25, x'00')", "''", "NULL"],
        "BLOB": [POINT, "x'01'", "x'0100'"],
        "POINT": [POINT, "POINT(0, 0)", "POINT(-0e0, 0)"],
        "GEOMETRY": [POINT, "POINT(0, 0)", "LINESTRING(POINT(0, 0), POINT(1, 1))"],
    },
    {"DATE": [DAY, "0", "'1970-01-01'", "'0001-01-01'"]},
    {
        "DATETIME": [DAY, "0", "'1970-01-01'"],
        "DATETIME(6)": [DAY, "0", "'2024-01-01 00:00:00.000001'"],
    },
    {"TIMESTAMP": [DAY, "0"], "TIMESTAMP(3)": [DAY, "0", "'2024-01-01 00:00:00.001'"]},
    {"TIME": ["0", "'-1:00:00'", "'1:00:00'"], "TIME(3)": ["0", "'-1:00:00'", "'-0:00:00.4'"]},
]
VALUES = {kind: values for family in FAMILIES for kind, values in family.items()}
TYPES = [*VALUES, "FLOAT", "DOUBLE", "JSON"]
PAIRINGS = [pair for family in FAMILIES for pair in itertools.product(family, repeat=2)]
ROUTES = ("direct", "mirrored")


def routes(db, job):
    return zip(ROUTES, (db.source.__getitem__, job.read), strict=True)


def assert_joined(db, job, name, sql):
    rows = hj.read_table(job.table_path(name)).to_pylist()
    for row in rows:
        row.pop("_key", None)
    assert_same_rows(rows, db.query(sql), name)


def test_types_of_two_families_are_refused(db, new_job):
    """The order of the two, and whether they come through a mirror, change from pair to pair."""
    columns = ", ".join(f"c{number} {kind}" for number, kind in enumerate(TYPES))
    db.run(f"CREATE TABLE every (id INT PRIMARY KEY, {columns})")
    job = new_job()
    job.write(db["every"], "every")
    expected = set()
    for pair in itertools.combinations_with_replacement(range(len(TYPES)), 2):
        left, right = pair[::-1] if pair[0] % 2 else pair
        if (TYPES[left], TYPES[right]) not in PAIRINGS:
            table = job.read("every") if sum(pair) % 2 else db["every"]
            joined = table.join(table, {f"c{left}": f"c{right}"}, take=[])
            job.write(joined, f"t{left}_{right}")
            expected.add(f"A join for table t{left}_{right}")
    assert len(expected) > 400
    assert {problem.found.split(" compares ")[0] for problem in job.check().problems} == expected


def test_types_of_one_family_join_as_in_mysql(db, new_job):
    """One join has a column for each pairing. A row varies one, and agrees in all others."""
    names = [f"c{number}" for number in range(len(PAIRINGS))]
    inserts = []
    db.run("SET sql_mode = ''")
    for side, table in enumerate("ab"):
        kinds = [pair[side] for pair in PAIRINGS]
        columns = ", ".join(f"{name} {kind}" for name, kind in zip(names, kinds, strict=True))
        key = f"{table} INT AUTO_INCREMENT PRIMARY KEY"
        db.run(f"CREATE TABLE {table} ({key}, pairing INT, {columns}, KEY (pairing))")
        plain = [VALUES[kind][0] for kind in kinds]
        rows = [
            f"(NULL, {at}, {', '.join([*plain[:at], value, *plain[at + 1 :]])})"
            for at, kind in enumerate(kinds)
            for value in VALUES[kind]
        ]
        inserts.append(f"INSERT INTO {table} VALUES {', '.join(rows)}")
    expected = " UNION ALL ".join(
        f"SELECT a, b, a.pairing FROM a LEFT JOIN b ON b.pairing = {at} AND a.{name} = b.{name}"
        f" WHERE a.pairing = {at}"
        for at, name in enumerate(names)
    )
    job = new_job(commit_every="500ms")
    for table in "ab":
        job.write(db[table], table, buckets=1)
    for route, read in routes(db, job):
        joined = read("a").join(read("b"), ["pairing", *names], "left", take=["b"])
        job.write(joined.select("a", "b", "pairing"), route, buckets=1)
    db.run(";".join(inserts))
    with job.submit() as run:
        run.wait_until_caught_up(timeout=90)
        # So that rows of the snapshot meet rows of the binlog.
        db.run(inserts[1])
        run.wait_until_caught_up(timeout=90)
    for route in ROUTES:
        assert_joined(db, job, route, expected)
    assert_verified(job)

    other = new_job("other")
    mirror = other.read(path=job.table_path("a"))
    bits, blob = (names[PAIRINGS.index((kind, kind))] for kind in ("BIT(8)", "BLOB"))
    other.write(mirror.join(mirror, {bits: blob}, take=[]), "out")
    assert "one is a BIT" in other.check().problems[0].found


QUERIES = {
    "floats": "SELECT o.id, o.f * 1e0 f, cid, name FROM o JOIN c ON cid = c.id",
    "float_pairs": "SELECT o.id, p.id other FROM o JOIN o p USING (cid)",
    "bits": "SELECT narrow.id, n FROM narrow JOIN wide USING (id)",
    "dates": "SELECT d.id, e.id e FROM d LEFT JOIN e USING (day)",
}


@pytest.fixture(scope="module")
def keys(server, tmp_path_factory):
    with Database(server, "join_keys") as db:
        db.run(
            "SET sql_mode = '';"
            "CREATE TABLE c (id INT PRIMARY KEY, name TEXT);"
            "CREATE TABLE o (id DOUBLE, f FLOAT, cid INT, PRIMARY KEY (id, f));"
            "CREATE TABLE narrow (id BIT(8) PRIMARY KEY);"
            "CREATE TABLE wide (id BIT(16) PRIMARY KEY, n INT);"
            "CREATE TABLE d (id INT PRIMARY KEY, day DATE);"
            "CREATE TABLE e (id INT PRIMARY KEY, day DATE UNIQUE);"
            "INSERT INTO c VALUES (1, 'ann'), (2, 'bob');"
            "INSERT INTO o VALUES (1.25, 0, 1), (1.5, 0, 1), (1.75, 0, 1), (1e300, 0, 2),"
            " (2e300, 0, 2), (-0e0, 0.25, 2), (0, 0.5, 2), (5e-324, 0.5, 2);"
            "INSERT INTO narrow VALUES (1), (2), (3);"
            "INSERT INTO wide VALUES (1, 1), (2, 2), (259, 3);"
            "INSERT INTO d VALUES (1, 0), (2, '2024-01-01'); INSERT INTO e VALUES (7, 0)"
        )
        job = hj.Job("keys", tmp_path_factory.mktemp("keys"), commit_every="300ms", parallelism=2)
        o = db["o"]
        job.write(o.join(db["c"], {"cid": "id"}), "floats", buckets=2)
        pairs = o.join(o, "cid", take={"other": "id"}).select("id", "other")
        job.write(pairs, "float_pairs", buckets=2)
        job.write(db["narrow"].join(db["wide"], "id"), "bits", buckets=1)
        dates = db["d"].join(db["e"], "day", "left", {"e": "id"})
        job.write(dates.select("id", "e"), "dates", buckets=1)
        job.write(dates, "by_day", buckets=1, partition_by="day")
        yield db, job


def test_keys_stay_apart_and_zero_dates_match(keys):
    db, job = keys
    with job.submit() as run:
        for change in (
            "DO 0",
            "DELETE FROM o WHERE id = 1.5; UPDATE o SET id = 0 WHERE f = 0.25;"
            "UPDATE c SET name = 'x';"
            "INSERT INTO wide VALUES (3, 4); DELETE FROM wide WHERE id = 1;"
            "INSERT INTO d VALUES (3, NULL), (4, 0); INSERT INTO e VALUES (8, NULL);"
            "UPDATE d SET day = NULL WHERE id = 1",
        ):
            db.run(change)
            run.wait_until_caught_up(timeout=60)
            for name, sql in QUERIES.items():
                assert_joined(db, job, name, sql)
        assert_verified(job)
    rows = hj.read_table(job.table_path("by_day")).to_pylist()
    assert {"id": 4, "day": None, "e": 7} in rows


def join_dates(db, job, read, **write):
    db.run(
        "SET sql_mode = '';"
        "CREATE TABLE d (id INT PRIMARY KEY, at DATETIME); CREATE TABLE e LIKE d;"
        "INSERT INTO d VALUES (1, 0), (2, NULL), (3, NULL); INSERT INTO e VALUES (7, NULL)"
    )
    for table in "de":
        job.write(db[table], table, buckets=1, **write)
    joined = read("d").join(read("e"), "at", "left", {"e": "id"})
    job.write(joined.select("id", "e"), "out", buckets=1)
    return "SELECT d.id, e.id e FROM d LEFT JOIN e USING (at)"


def test_mirrors_stop_a_join_once_a_null_in_their_files_could_be_a_zero_date(db, new_job):
    job = new_job(commit_every="300ms")
    sql = join_dates(db, job, job.read, table_type="copy_on_write")
    other = new_job("other", commit_every="300ms")
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        d, e = (other.read(path=job.table_path(name)) for name in "de")
        other.write(d.join(e, "at", "left", {"e": "id"}).select("id", "e"), "copy", buckets=1)
        with other.submit() as following:
            following.wait_until_caught_up(timeout=60)
            assert_joined(db, other, "copy", sql)
            # The mirror shows the same row before and after.
            db.run("UPDATE e SET at = 0")
            run.wait_until_caught_up(timeout=60)
            assert_stops_once(following, "zero dates in the join column at")
        # Its own job has the changes as they were before they were written.
        assert_joined(db, job, "out", sql)


def test_state_from_before_zero_dates_were_marked(db, new_job):
    job = new_job(commit_every="300ms")
    sql = join_dates(db, job, db.source.__getitem__)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
    (job.table_path("out") / ".hoodie/.aux/hudijoin/dates/complete").unlink()

    db.run("SET sql_log_bin = 0; INSERT INTO e VALUES (8, 0)")
    checked = job.check()
    assert checked.ok
    assert any("is refilled" in it.found and "zero dates" in it.found for it in checked.warnings)

    db.run("DELETE FROM e WHERE id = 8; SET sql_log_bin = 1")
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert_joined(db, job, "out", sql)
        db.run("INSERT INTO e VALUES (9, 0)")
        assert_stops_once(run, "zero dates in the join column at")


@pytest.mark.parametrize("version", ["5.7", "8.4"])
def test_two_codes_for_one_character_of_a_key(db_on, new_job, version):
    db = db_on(version)
    db.run(
        "CREATE TABLE t (n INT, k VARCHAR(5) CHARACTER SET cp932, PRIMARY KEY (n, k));"
        "INSERT INTO t VALUES (1, x'8790'), (2, x'81e0')"
    )
    job = new_job()
    job.write(db["t"], "t")
    assert job.check().ok
    db.run("INSERT INTO t VALUES (1, x'81e0')")
    (problem,) = job.check().problems
    assert "have the key (1, ≒), in different codes" in problem.found


@pytest.mark.parametrize(
    ("version", "charset", "one", "other", "shown"),
    [("5.7", "cp932", "8790", "81e0", "≒"), ("8.4", "cp1250", "81", "83", "[?]")],
)
def test_the_second_code_comes_under_a_running_job(
    db_on, new_job, version, charset, one, other, shown
):
    db = db_on(version)
    db.run(
        f"CREATE TABLE t (day DATE, k VARCHAR(5) CHARACTER SET {charset} COLLATE {charset}_bin,"
        " v INT, PRIMARY KEY (day, k))"
    )
    job = new_job()
    job.write(db["t"], "t", buckets=1)
    with job.submit() as run:
        db.run(f"INSERT t VALUES ({DAY}, x'61{one}', 1), ('2024-01-02', x'61{other}', 2)")
        run.wait_until_caught_up(timeout=60)
        db.run("UPDATE t SET v = v + 2")
        run.wait_until_caught_up(timeout=60)
        assert sorted(hj.read_table(job.table_path("t"))["v"].to_pylist()) == [3, 4]
        # The second row is gone before the job sees it, and would take the first along.
        db.run(
            f"BEGIN; INSERT t VALUES ({DAY}, x'61{other}', 5); DELETE FROM t WHERE v = 5; COMMIT"
        )
        assert_paused(run, rf"the key \(2024-01-01, a{shown}\) in two different codes")
    db.run(f"INSERT t VALUES ({DAY}, x'61{other}', 5)")
    fresh = new_job("fresh")
    fresh.write(db["t"], "copy")
    (problem,) = fresh.check().problems
    assert "in different codes" in problem.found
