"""Two MySQL tables, their mirrors, and the inner join of the mirrors on a shared key."""

import json
import signal

import pytest

from support import lake
from support.polling import until
from support.scenario_a import EXAMPLE, SET_UP, STEPS, play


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
