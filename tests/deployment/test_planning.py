"""A job that is refused writes nothing. The planner's rules are tested in Java."""

import pytest

import hudijoin as hj


@pytest.mark.parametrize(
    ("stream", "options", "words"),
    [
        (lambda db: db["orders"].select("id", "phone"), {}, "column phone, which its input"),
        (lambda db: db["recent"], {}, "is a view"),
        (None, {"execution.checkpointing.unaligned.enabled": True}, "is set by hudijoin"),
        (None, {"taskmanager.memory.managd.size": "1g"}, "Flink has no option"),
        (None, {"taskmanager.memory.managed.size": "much"}, "cannot be 'much'"),
    ],
)
def test_refusals(db, new_job, tmp_path, stream, options, words):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY); CREATE VIEW recent AS SELECT id FROM orders")
    job = new_job(options=options)
    job.write(stream(db) if stream else db["orders"], "out")
    with pytest.raises(hj.Error, match=words):
        job.submit()
    assert not list(tmp_path.iterdir())
