"""Two MySQL tables, their mirrors, and the inner join of the mirrors, step by step."""

import hudijoin as hj
from support.command import ROOT

EXAMPLE = ROOT / "examples/scenario_a.py"
SET_UP = (ROOT / "examples/scenario_a.sql").read_text().split("\n\n")[0]

PHONE, DOOR, SCREEN = (1, "phone", 2), (2, "door", 13), (3, "screen", 33)
STEPS = [
    ("INSERT INTO orders VALUES (2, 13)", [PHONE]),
    ("INSERT INTO product VALUES (2, 'door')", [PHONE, DOOR]),
    ("INSERT INTO orders VALUES (3, 33); INSERT INTO product VALUES (4, 'flowers')", [PHONE, DOOR]),
    ("INSERT INTO product VALUES (3, 'screen')", [PHONE, DOOR, SCREEN]),
]


def rows(path):
    return sorted((row["id"], row["name"], row["num"]) for row in hj.read_table(path).to_pylist())


def play(db, job, compaction):
    db.run(SET_UP)
    job.write(db["orders"], "orders", compaction=compaction)
    job.write(db["product"], "product", compaction=compaction)
    job.write(job.read("orders").join(job.read("product"), on="id"), "wide", compaction=compaction)
    wide = job.table_path("wide")
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert rows(wide) == [PHONE]
        for statements, expected in STEPS:
            db.run(statements)
            run.wait_until_caught_up(timeout=60)
            assert rows(wide) == expected
    db.assert_equals("SELECT * FROM orders", job.table_path("orders"))
    db.assert_equals("SELECT * FROM product", job.table_path("product"))
    # One for each step that changed it.
    assert job.status().tables["wide"].commits == 3
