"""Two MySQL tables, their mirrors, and the inner join of the mirrors on a shared key."""

import json
import signal

import pytest

import hudijoin as hj
from support import lake
from support.command import ROOT
from support.polling import until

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


def test_step_by_step(db, new_job, tmp_path):
    play(db, new_job(), compaction=True)

    assert len(lake.writes(tmp_path / "lake/shop/wide")) == 3
    assert sorted(path.name for path in tmp_path.glob("lake/*/*")) == ["orders", "product", "wide"]
    table = tmp_path / "lake/shop/wide/.hoodie"
    assert "hoodie.table.type=MERGE_ON_READ" in (table / "hoodie.properties").read_text()
    assert "pk.columns=id" in (table / ".aux/table_option.properties").read_text()


@pytest.mark.slow
def test_the_example_in_the_foreground_with_show_following(db, cli):
    db.run(SET_UP)
    cli.environment |= db.environment
    submit = cli.start("submit", EXAMPLE).until_following()
    assert "http://127.0.0.1:" in submit.err
    assert f"{db.name}.orders: snapshot done, 1 rows" in submit.err
    show = cli.start("show", EXAMPLE, "wide", "--follow", "--format", "json")

    def printed():
        return [tuple(json.loads(line).values()) for line in show.out.splitlines()]

    # Nothing waits for the job here, so these arrive by the commit interval alone.
    expected = []
    for statements, change in [
        ("DO 0", ("current", 1, 2, "phone")),
        (STEPS[0][0] + ";" + STEPS[1][0], ("insert", 2, 13, "door")),
        ("UPDATE product SET name = NULL WHERE id = 1", ("update", 1, 2, None)),
        ("DELETE FROM orders WHERE id = 2", ("delete", 2, 13, "door")),
    ]:
        db.run(statements)
        expected.append(change)
        until(lambda: len(printed()) >= len(expected), f"show prints {change}")
        assert printed() == expected

    second = cli.run("submit", EXAMPLE, status=1)
    assert "is running already" in second.err

    submit.process.send_signal(signal.SIGINT)
    assert submit.ends_with(0).err.endswith("Stopped.\n")
    assert len(list(cli.folder.glob("lake.hudijoin/scenario-a/savepoints/*/_metadata"))) == 1
