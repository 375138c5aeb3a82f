"""Groups, latest rows and unions against the same queries in MySQL. One job serves them all."""

import random
from decimal import Decimal

import pytest

import hudijoin as hj
from support.shared_job import CAUGHT_UP, STOPPED, SharedJob

pytestmark = pytest.mark.slow

shared = SharedJob(commit_every="300ms", parallelism=2)


def rows(part, table):
    return hj.read_table(part.path(table)).to_pylist()


def random_changes(seed, count):
    chance = random.Random(seed)

    def pick(*values):
        return chance.choice(["NULL", *map(repr, values)])

    def change():
        id, kind = chance.randrange(60), pick("", "tea", "milk", "__null__")
        values = [kind, pick(1, 2), pick(-7, 0, 2_000_000_000), pick("0.05", "-19.99")]
        values += [pick("2026-01-02", "1969-12-31"), pick("apple", "Zebra", "Äpfel", "中", "丁")]
        return chance.choice(
            [
                f"REPLACE line VALUES ({id}, {', '.join(values)})",
                f"REPLACE line VALUES ({id}, {', '.join(values)})",
                f"UPDATE line SET kind = {kind} WHERE id = {id}",
                f"DELETE FROM line WHERE id = {id}",
            ]
        )

    return ";".join(change() for _ in range(count))


@shared.test()
def test_every_aggregate_under_changes_and_a_restart(db, part):
    db.run(
        "CREATE TABLE line (id INT PRIMARY KEY, kind VARCHAR(9), shop INT, num INT,"
        " price DECIMAL(6, 2), due DATE, name VARCHAR(9))"
    )
    alike = {
        "n": "count(*)",
        "priced": "count(price)",
        "names": "count(DISTINCT name)",
        "nums": "sum(num)",
        "total": "sum(price * shop)",
        "each_once": "sum(DISTINCT price)",
        "mean": "avg(price)",
        "mean_num": "avg(num)",
        "first_due": "min(due)",
        "last_name": "max(name)",
        "spread": "max(price) - min(price)",
    }
    lists = {
        "sorted": "listagg(DISTINCT name, '; ')",
        "by_key": "listagg(name)",
        "ratio": "max(10 / num) FILTER (WHERE num <> 0)",
        "prices": "array_agg(price ORDER BY due DESC)",
    }
    part.write(db["line"], "line")
    part.write(db["line"].group_by("kind", "shop").agg(**alike), "direct", buckets=3)
    part.write(part.read("line").group_by("kind").agg(**lists), "lists")
    part.write(part.read("direct").group_by("shop").agg(n="sum(n)"), "again")
    part.write(db["line"].latest("kind", ["due", "name"], [True, False]), "latest")
    computed = ", ".join(f"{text} AS {name}" for name, text in alike.items())

    for seed, state in enumerate([CAUGHT_UP, CAUGHT_UP, STOPPED, CAUGHT_UP]):
        db.run(random_changes(seed, 150))
        yield state
        if state == STOPPED:
            continue
        part.assert_equals(f"SELECT kind, shop, {computed} FROM line GROUP BY 1, 2", "direct")
        part.assert_equals("SELECT shop, count(*) AS n FROM line GROUP BY 1", "again")
        part.assert_equals(
            "SELECT kind, GROUP_CONCAT(DISTINCT name ORDER BY name SEPARATOR '; ') AS sorted,"
            " GROUP_CONCAT(name ORDER BY id) AS by_key, MAX(10 DIV NULLIF(num, 0)) AS ratio"
            " FROM line GROUP BY 1",
            "lists",
            without=["prices"],
        )
        prices = {}
        for row in db.query("SELECT kind, price FROM line ORDER BY due DESC, id"):
            prices.setdefault(row["kind"], []).append(row["price"])
        assert {row["kind"]: row["prices"] for row in rows(part, "lists")} == prices
        part.assert_equals(
            "SELECT line.* FROM line JOIN (SELECT id, ROW_NUMBER() OVER (PARTITION BY kind"
            " ORDER BY due DESC, name, id) AS place FROM line) AS r USING (id) WHERE place = 1",
            "latest",
        )


@shared.test()
def test_a_group_has_one_row_however_its_key_is_spelt(db, part):
    db.run("CREATE TABLE t (id INT PRIMARY KEY, tag TEXT); INSERT t VALUES (1, 'tea'), (2, 'TÉA')")
    part.write(db["t"].group_by("tag").agg(n="count(*)"), "tags", buckets=3)
    part.write(db["t"].group_by("tag", collate="binary").agg(), "spellings")
    yield CAUGHT_UP
    assert rows(part, "tags") == [{"tag": "TÉA", "n": 2}]
    part.assert_equals("SELECT tag FROM t", "spellings")
    db.run("DELETE FROM t WHERE id = 2")
    yield CAUGHT_UP
    assert rows(part, "tags") == [{"tag": "tea", "n": 1}]


@shared.test()
def test_a_sum_of_floats_keeps_nothing_of_a_row_that_is_gone(db, part):
    db.run("CREATE TABLE t (id INT PRIMARY KEY, g INT, x DOUBLE)")
    db.run("INSERT t VALUES (1, 0, 0.25), (2, 0, 1e300), (3, 0, 0.5)")
    part.write(db["t"].group_by("g").agg(total="sum(x)", mean="avg(x)"), "sums")
    yield CAUGHT_UP
    db.run("DELETE FROM t WHERE id = 2")
    yield CAUGHT_UP
    assert rows(part, "sums") == [{"g": 0, "total": 0.75, "mean": 0.375}]


@shared.test()
def test_text_sorts_as_in_mysql(db, part):
    chance = random.Random(1)
    latin = [chr(code) for code in (9, *range(0x20, 0x7F), *range(0xC0, 0xD7), *range(0xE0, 0xF7))]
    latin += ["".join(chance.choices("aAáÁb -\t", k=chance.randrange(4))) for _ in range(200)]
    others = map(chr, (*range(0x3B1, 0x3CA), *range(0x410, 0x450), *range(0x3400, 0x9FA5, 97)))
    rules = "0900_ai_ci 0900_as_ci 0900_as_cs unicode_ci unicode_520_ci general_ci bin"
    collations = ["latin1_swedish_ci", *(f"utf8mb4_{name}" for name in rules.split())]
    columns = ", ".join(f"{name} TEXT COLLATE {name}" for name in collations)
    db.run(f"CREATE TABLE t (id SERIAL PRIMARY KEY, g INT, {columns})")
    for word in [*latin, *others]:
        values = [word if word in latin else None, *[word] * 7]
        db.query(f"INSERT t VALUES (NULL, 0{', %s' * 8})", *values)
    lists = {name: f"array_agg({name} ORDER BY {name})" for name in collations}
    part.write(db["t"].group_by("g").agg(**lists), "sorted")
    yield CAUGHT_UP
    [found] = rows(part, "sorted")
    for name in collations:
        theirs = db.query(f"SELECT {name} FROM t ORDER BY 1, id")
        assert found[name] == [row[name] for row in theirs], name


@shared.test()
def test_unions_drops_replacements_and_prefixes(db, part):
    db.run(
        "CREATE TABLE eu (id INT PRIMARY KEY, cid INT, price DECIMAL(4, 1));"
        "CREATE TABLE us (price INT, cid INT, id BIGINT PRIMARY KEY);"
        "CREATE TABLE customer (id INT PRIMARY KEY, name TEXT, password TEXT, price INT);"
        "INSERT eu VALUES (1, 1, 0.5), (2, 1, 1.5); INSERT us VALUES (7, 1, 1);"
        "INSERT customer VALUES (1, 'ann', 'secret', 3)"
    )
    customer = db["customer"].drop("password").select("*", name="UPPER(name)")
    orders = hj.union(eu=db["eu"], us=db["us"])
    part.write(orders.join(customer, {"cid": "id"}, prefix="customer_"), "wide")
    yield CAUGHT_UP
    db.run("DELETE FROM eu WHERE id = 1; UPDATE us SET price = 8")
    yield CAUGHT_UP
    found = sorted(rows(part, "wide"), key=lambda row: row["_shard"])
    assert list(found[0]) == ["_shard", "id", "cid", "price", "customer_name", "customer_price"]
    assert [list(row.values()) for row in found] == [
        ["eu", 2, 1, Decimal("1.5"), "ANN", 3],
        ["us", 1, 1, Decimal("8.0"), "ANN", 3],
    ]


def test_a_result_that_does_not_fit_is_held_back_until_it_does(db, new_job):
    big = "REPEAT('x', 9000000)"
    db.run("CREATE TABLE t (id INT PRIMARY KEY, g INT, x BIGINT, s LONGTEXT)")
    db.run(f"INSERT t VALUES (1, 1, 9223372036854775807, 'a'), (2, 2, 0, {big}), (3, 3, 0, 'c')")
    job = new_job(commit_every="300ms")
    groups = db["t"].group_by("g").agg(total="sum(x)", size="CHAR_LENGTH(listagg(s, ''))")
    job.write(groups, "groups", buckets=1)
    same = "SELECT g, sum(x) AS total, sum(LENGTH(s)) AS size FROM t {} GROUP BY g"

    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run(f"INSERT t VALUES (4, 1, 1, 'd'), (5, 2, 0, {big}), (6, 3, 1, 'e')")
        with pytest.raises(hj.Error, match="holds back the last change of 2 rows"):
            run.wait_until_caught_up(timeout=60)
        held = {row.key: row.cause for row in run.status().tables["groups"].held}
        assert "out of the range of BIGINT" in held["1"]
        assert "more than 100,000 values or 16 MB" in held["2"]
        db.assert_equals(same.format("WHERE id NOT IN (4, 5)"), job.table_path("groups"))

        db.run("DELETE FROM t WHERE id IN (1, 2)")
        run.wait_until_caught_up(timeout=60)
        db.assert_equals(same.format(""), job.table_path("groups"))
