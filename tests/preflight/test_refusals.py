"""Each fault gives a few clear lines and exit status 1, before anything is written."""

import pytest

from hudijoin.demo.server import free_port
from support import servers
from support.database import PASSWORD, Database

JOB = """
job = hj.Job("job", warehouse="{warehouse}", database="shop")
job.write({stream}, "out")
"""


@pytest.fixture
def refused(db, cli):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, num INT); CREATE TABLE heap (id INT)")

    def submit(stream='shop["orders"]', warehouse="lake", source=db, **environment):
        cli.job_file(source, JOB.format(stream=stream, warehouse=warehouse))
        cli.environment |= environment
        message = cli.run("submit", "job.py", status=1).err
        assert message.startswith("hudijoin: ")
        assert "\nFix: " in message
        assert len(message.splitlines()) <= 5
        assert cli.environment["SHOP_PASSWORD"] not in message
        assert not [path for path in cli.folder.iterdir() if path.is_dir()]
        return message

    return submit


def test_a_wrong_password(refused, db):
    assert f"refused the user {db.name} with this password" in refused(
        SHOP_PASSWORD="not-" + PASSWORD
    )


def test_an_unreachable_server(refused):
    port = free_port()
    message = refused(SHOP_URL=f"mysql://cdc@127.0.0.1:{port}/shop")
    assert f"MySQL at 127.0.0.1:{port} does not answer" in message


def test_a_missing_table_and_a_missing_primary_key_in_one_pass(refused, db):
    message = refused('shop["Order"].join(shop["heap"], on="id")')
    assert f"no table {db.name}.Order" in message
    assert "Did you mean orders?" in message
    assert f"{db.name}.heap has no primary key" in message


def test_a_missing_column(refused):
    message = refused('shop["orders"].join(shop["orders"], on={"product_id": "id"})')
    assert "names the column product_id, which its left side does not have" in message
    assert "one of id, num" in message


def test_a_missing_grant(refused, db):
    db.run(f"REVOKE REPLICATION CLIENT ON *.* FROM {db.name}")
    assert f"GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO `{db.name}`@`%`" in refused()


def test_a_binlog_without_whole_rows(refused, db):
    db.run("SET GLOBAL binlog_row_image = 'MINIMAL'")
    try:
        assert "SET GLOBAL binlog_row_image = 'FULL'" in refused()
    finally:
        db.run("SET GLOBAL binlog_row_image = 'FULL'")


@pytest.mark.slow
def test_the_binlog_off(refused):
    with servers.mysql("8.4", binlog=False) as server, Database(server, "quiet") as db:
        db.run("CREATE TABLE orders (id INT PRIMARY KEY)")
        assert "has its binlog off" in refused(source=db)


def test_no_java(refused, cli):
    assert "no java program on PATH" in refused(PATH=str(cli.folder), JAVA_HOME="")
    assert "no java program in JAVA_HOME" in refused(JAVA_HOME=str(cli.folder))


def test_a_java_that_cannot_start(refused):
    assert "Unrecognized option: --bad" in refused(HUDIJOIN_JAVA_OPTIONS="--bad")


def test_an_unwritable_warehouse(refused):
    assert "job.py, which is a file, not a folder" in refused(warehouse="job.py/lake")


def test_misuse_is_status_2(cli):
    assert "JOB" in cli.run("submit", status=2).err
