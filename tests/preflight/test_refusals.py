"""Each fault gives a few clear lines and exit status 1, before anything is written."""

import json

import pytest

from support.database import PASSWORD

JOB = """
job = hj.Job("job", warehouse="lake", database="shop")
job.write(shop["orders"], "out")
"""


@pytest.fixture
def refused(db, cli):
    cli.job_file(db, JOB)

    def submit(**environment):
        cli.environment |= environment
        message = cli.run("submit", "job.py", status=1).err
        assert message.startswith("hudijoin: ")
        assert "\nFix: " in message
        assert len(message.splitlines()) == 2
        assert cli.environment["SHOP_PASSWORD"] not in message
        assert not [path for path in cli.folder.iterdir() if path.is_dir()]
        return message

    return submit


@pytest.mark.slow
def test_a_wrong_password(refused, db):
    assert f"refused the user {db.name} with this password" in refused(
        SHOP_PASSWORD="not-" + PASSWORD
    )


def test_no_java(refused, cli):
    assert "no java program on PATH" in refused(PATH=str(cli.folder), JAVA_HOME="")
    assert "no java program in JAVA_HOME" in refused(JAVA_HOME=str(cli.folder))
    (problem,) = json.loads(cli.run("check", "job.py", "--json", status=1).out)["problems"]
    assert "no java program in JAVA_HOME" in problem["found"]


def test_a_java_that_cannot_start(refused):
    assert "Unrecognized option: --bad" in refused(HUDIJOIN_JAVA_OPTIONS="--bad")


def test_misuse_is_status_2(cli):
    assert "JOB" in cli.run("submit", status=2).err
