"""From `init` to a wide table that equals MySQL's answer, with no edit to the file."""

from contextlib import suppress
from urllib.parse import quote

import pytest

from hudijoin.cli.main import main
from support.database import PASSWORD

STAMP = "last_update DATE DEFAULT '2026-01-0%d'"

# Two keys to one parent and from one child, a key to the table itself, keys of two columns in both
# directions, a key to a unique index, names that need quoting, and a child that has no mirror.
SCHEMA = f"""
CREATE TABLE city (id INT PRIMARY KEY, name VARCHAR(20), {STAMP % 1});
CREATE TABLE `pay grade` (scale CHAR(1), step INT, `per hour` DECIMAL(6, 2), {STAMP % 2},
    PRIMARY KEY (scale, step));
CREATE TABLE team (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE, {STAMP % 3});
CREATE TABLE staff (id INT PRIMARY KEY, boss_id INT, home_id INT, office_id INT, scale CHAR(1),
    step INT, team VARCHAR(9), home_name VARCHAR(9), {STAMP % 4}, UNIQUE (office_id, id),
    CONSTRAINT a FOREIGN KEY (boss_id) REFERENCES staff (id) ON DELETE SET NULL,
    CONSTRAINT b FOREIGN KEY (home_id) REFERENCES city (id),
    CONSTRAINT c FOREIGN KEY (office_id) REFERENCES city (id),
    CONSTRAINT d FOREIGN KEY (scale, step) REFERENCES `pay grade` (scale, step),
    CONSTRAINT e FOREIGN KEY (team) REFERENCES team (code));
CREATE TABLE message (id INT PRIMARY KEY, sender_id INT, `to "whom"` INT, {STAMP % 5},
    CONSTRAINT f FOREIGN KEY (sender_id) REFERENCES staff (id) ON DELETE CASCADE,
    CONSTRAINT g FOREIGN KEY (`to "whom"`) REFERENCES staff (id));
CREATE TABLE desk (id INT PRIMARY KEY, office INT, who INT,
    CONSTRAINT h FOREIGN KEY (office, who) REFERENCES staff (office_id, id));
CREATE TABLE visit (staff_id INT, CONSTRAINT i FOREIGN KEY (staff_id) REFERENCES staff (id));
CREATE VIEW bosses AS SELECT boss_id FROM staff;

INSERT city (id, name) VALUES (1, 'Oslo'), (2, 'Lima');
INSERT `pay grade` (scale, step, `per hour`) VALUES ('a', 1, 10.5), ('a', 2, 20), ('b', 1, 30);
INSERT team (id, code) VALUES (1, 'red'), (2, NULL), (3, NULL);
INSERT staff (id, boss_id, home_id, office_id, scale, step, team, home_name) VALUES
    (1, NULL, 1, 2, 'a', 2, 'RED', 'x'), (2, 1, 2, 2, 'B', 1, NULL, 'y'),
    (3, 1, NULL, 1, 'a', NULL, 'red', NULL), (4, 2, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT message (id, sender_id, `to "whom"`) VALUES (1, 1, 3), (2, 1, 3), (3, 2, 1), (4, NULL, 1);
INSERT desk VALUES (1, 2, 1), (2, 2, 1), (3, NULL, 1), (4, 1, 3)
"""

CHANGES = """
DELETE FROM staff WHERE id = 2; UPDATE city SET name = 'Bergen' WHERE id = 1;
UPDATE desk SET office = 1, who = 3 WHERE id = 1; INSERT staff (id, boss_id) VALUES (5, 4)
"""

BOSS = ("boss_id", "home_id", "office_id", "scale", "step", "team", "home_name", "last_update")

WIDE = f"""
SELECT s.*, {", ".join(f"b.{column} AS boss_{column}" for column in BOSS)},
    h.name AS home2_name, h.last_update AS home2_last_update,
    o.name AS office_name, o.last_update AS office_last_update,
    g.`per hour` AS pay_grade_per_hour, g.last_update AS pay_grade_last_update,
    t.id AS team_id, t.last_update AS team_last_update,
    (SELECT count(*) FROM desk WHERE office = s.office_id AND who = s.id) AS desk_count,
    (SELECT count(*) FROM message WHERE sender_id = s.id) AS message_as_sender_count,
    (SELECT count(*) FROM message WHERE `to "whom"` = s.id) AS message_as_to_whom_count,
    (SELECT count(*) FROM staff WHERE boss_id = s.id) AS staff_count
FROM staff s
LEFT JOIN staff b ON b.id = s.boss_id
LEFT JOIN city h ON h.id = s.home_id
LEFT JOIN city o ON o.id = s.office_id
LEFT JOIN `pay grade` g ON g.scale = s.scale AND g.step = s.step
LEFT JOIN team t ON t.code = s.team
"""


@pytest.mark.slow
def test_the_file_runs_as_it_is(db, cli):
    db.run(SCHEMA)
    variable = f"{db.name.upper()}_PASSWORD"
    cli.environment[variable] = PASSWORD
    said = cli.run("init", db.url, "staff").out
    assert "It mirrors 6 of 7 tables, and keeps the wide table staff_wide." in said
    assert variable in said

    submit = cli.start("submit", "job.py").until_following()
    wide = cli.folder / f"lake/{db.name}/staff_wide"
    db.assert_equals(WIDE, wide)

    def equals_mysql():
        with suppress(AssertionError):
            db.assert_equals(WIDE, wide)
            return True

    db.run(CHANGES)
    submit.until(equals_mysql, "the changes have arrived", pause=0.5)


def test_no_password_is_written_and_no_file_is_overwritten(db, tmp_path, capsys, monkeypatch):
    db.run("CREATE TABLE t (id INT PRIMARY KEY)")
    monkeypatch.chdir(tmp_path)
    variable = f"{db.name.upper()}_PASSWORD"
    assert main(["init", db.url]) == 1
    assert f"No password was given. Put it in {variable}." in capsys.readouterr().err

    url = db.url.replace("@", f":{quote(PASSWORD, safe='')}@")
    assert main(["init", url, "tt"]) == 1
    assert not list(tmp_path.iterdir())
    assert main(["init", url]) == 0
    text = (tmp_path / "job.py").read_text()
    assert f'hj.MySQL("{db.url}", password=hj.env("{variable}"))' in text

    assert main(["init", url, "t"]) == 1
    assert (tmp_path / "job.py").read_text() == text
    printed = capsys.readouterr()
    assert "job.py is not written: File exists." in printed.err
    assert "s3cret" not in text + printed.out + printed.err
