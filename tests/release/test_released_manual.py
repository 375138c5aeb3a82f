"""The examples and commands of a released manual work as written, but for servers' addresses.

The pages come from git, so these tests need the project's history.
"""

import json
import re
import shlex
import signal
import subprocess

import pytest
from confluent_kafka.admin import ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion

import hudijoin as hj
from support import servers, web
from support.command import ROOT
from support.database import Database
from support.polling import catch_up
from support.ports import free_port
from support.servers import flink
from support.workloads import releases

pytestmark = [pytest.mark.release, pytest.mark.slow]

SHOP = """
CREATE TABLE orders (
  id INT PRIMARY KEY, product_id INT, num INT, status TEXT, region INT, shop INT
);
CREATE TABLE product (id INT PRIMARY KEY, name VARCHAR(50), price INT);
CREATE TABLE store (region INT, shop INT, city TEXT, PRIMARY KEY (region, shop));
CREATE TABLE payment (id INT PRIMARY KEY, paid INT);
INSERT orders VALUES (1, 1, 12, 'new', 1, 1), (2, 9, 3, 'new', 1, 1), (3, 1, 1, 'void', 1, 1);
INSERT product VALUES (1, 'phone', 5);
INSERT store VALUES (1, 1, 'Oslo');
INSERT payment VALUES (1, 60)
"""

WIDE = "SELECT o.*, p.name AS product FROM orders o LEFT JOIN product p ON p.id = o.product_id"


def released(path):
    return subprocess.check_output(
        ["git", "show", f"{releases.FORMAT_1}:{path}"], cwd=ROOT, text=True
    )


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", released(page), re.DOTALL | re.MULTILINE)


def commands(block):
    """The arguments of each line that calls hudijoin."""
    lines = (shlex.split(line, comments=True) for line in block.splitlines())
    return [words[1:] for words in lines if words[0] == "hudijoin"]


def interrupt(command, status):
    command.process.send_signal(signal.SIGINT)
    command.ends_with(status)


@pytest.fixture(scope="module")
def documented_server():
    """With the manual's settings, and its user."""
    (settings,) = blocks("docs/mysql.md", "ini")
    flags = [f"--{line.replace(' = ', '=')}" for line in settings.splitlines()[1:]]
    with servers.mysql("8.4", *flags) as server, Database(server, "shop") as database:
        (grants,) = blocks("docs/mysql.md", "sql")
        database.run(grants.replace("...", "s3cret").strip() + SHOP)
        yield database


@pytest.fixture
def shop(documented_server, cli, monkeypatch):
    """Leaves the README's job.py and the released examples in the current folder."""
    port = str(documented_server.server.port)
    files = {"job.py": blocks("README.md", "python")[0]}
    for name in ("examples/orders_wide.sql", "examples/scenario_a.py"):
        files[name] = released(name)
    (cli.folder / "examples").mkdir()
    for name, text in files.items():
        (cli.folder / name).write_text(text.replace("3306", port))
    cli.environment["SHOP_PASSWORD"] = "s3cret"
    monkeypatch.setenv("SHOP_PASSWORD", "s3cret")
    monkeypatch.chdir(cli.folder)
    return documented_server


def run_blocks(cli, *sources):
    """Gives the names that job.py and these blocks define."""
    names = {}
    for source in ((cli.folder / "job.py").read_text(), *sources):
        exec(source, names)
    return names


@pytest.mark.parametrize(
    "block",
    [
        lambda: blocks("README.md", "sh")[1],
        lambda: blocks("docs/sql.md", "sh")[0],
        lambda: "\n".join(re.findall("^hudijoin.*", released("examples/scenario_a.py"), re.M)),
    ],
    ids=["README", "sql", "scenario_a"],
)
def test_submit_and_show(shop, cli, block):
    *first, submit, show = commands(block())
    for command in first:
        cli.run(*command)
    job = cli.start(*submit).until_following()
    rows = cli.start(*show)
    rows.until(lambda: "phone" in rows.out, "the joined row shows")
    interrupt(rows, 130)
    interrupt(job, 0)


def test_every_verb_and_flag(shop, cli):
    port = free_port()
    assert not json.loads(cli.run("check", "job.py", "--json").out)["problems"]
    job = cli.start("submit", "job.py", "--metrics", str(port)).until_following()
    assert "hudijoin_lag_seconds" in web.text(f"http://127.0.0.1:{port}/metrics")
    status = cli.run("status", "job.py", "--json", "--stall-after", "5m")
    assert json.loads(status.out)["state"] == "running"
    watch = cli.start("status", "job.py", "--watch")
    watch.until(lambda: "orders_wide" in watch.out, "the status shows")
    cli.run("stop", "job.py", "--timeout", "2m")
    job.ends_with(0)

    assert "resume" in cli.run("plan", "job.py", "--json").out
    assert "discarded and loaded again" in cli.run("plan", "job.py", "--rebuild").out
    (statements,) = blocks("docs/cluster.md", "sql")
    for start in re.findall(r"^(.*?`shop`)", statements, re.MULTILINE):
        assert start in cli.run("plan", "job.py", "--ddl").out
    cli.run("submit", "job.py", "--until-caught-up", "--rebuild", "product")
    shop.assert_equals(WIDE, cli.folder / "lake/shop/orders_wide")

    flags = ["--where", "num > 10 AND product LIKE 'p%'", "--limit", "5", "--format", "csv"]
    shown = cli.run("show", "job.py", "orders_wide", *flags)
    assert shown.out.splitlines()[1:] == ["1,1,12,new,1,1,phone"]
    for command in commands(blocks("docs/verify.md", "sh")[0]):
        assert "orders_wide: 3 rows, equal" in cli.run(*command).out
    assert json.loads(cli.run("verify", "job.py", "--json", "--limit", "1").out)["tables"]
    cli.run("bundle", "job.py", "--json", "--to", "bundle")
    assert (cli.folder / "bundle/job.json").exists()


def test_a_session_cluster(shop, cli, tmp_path):
    with flink.Cluster(tmp_path / "flink") as cluster:
        cluster.start_session(task_managers=1)
        block = blocks("docs/cluster.md", "sh")[0].replace("http://flink:8081", cluster.url)
        *others, stop = commands(block)
        for command in others:
            cli.run(*command)
        run_blocks(cli)["job"].verify()
        cli.run(*stop)
    shop.assert_equals(WIDE, tmp_path / "lake/shop/orders_wide")


def test_running_and_verifying_from_python(shop, cli):
    (verifying,) = blocks("docs/verify.md", "python")
    verifying = verifying.replace('"wide"', '"orders_wide"')
    names = run_blocks(cli, *blocks("docs/python.md", "python"), verifying)
    assert names["rows"].num_rows == 3
    assert names["result"].equal


def test_joins_and_shards(shop, cli):
    joined, calculated = blocks("docs/joins.md", "python")
    (sharded,) = blocks("docs/mysql.md", "python")
    shop.run(
        "CREATE DATABASE shop_eu; GRANT SELECT ON shop_eu.* TO cdc;"
        "CREATE TABLE shop_eu.orders_1 (id INT PRIMARY KEY); INSERT shop_eu.orders_1 VALUES (7)"
    )
    selected, filtered = calculated.splitlines()
    job = run_blocks(
        cli,
        "store, payment = shop['store'], shop['payment']",
        f"{joined}job.write(wide, 'joined')",
        f"job.write({selected}\n, 'selected'); job.write({filtered}\n, 'filtered')",
        f"{sharded}job.write(orders, 'sharded')",
    )["job"]
    catch_up(job)
    oracles = {
        "joined": "SELECT o.*, name AS product, price, city, paid, price * num AS total"
        " FROM orders o LEFT JOIN product p ON p.id = product_id JOIN store USING (region, shop)"
        " LEFT JOIN payment ON payment.id = o.id WHERE status <> 'void'",
        "selected": "SELECT id, status, num >= 10 AS bulk FROM orders",
        "filtered": "SELECT * FROM orders WHERE status <> 'void'",
        "sharded": "SELECT 'shop_eu.orders_1' AS _shard, id FROM shop_eu.orders_1",
    }
    for table, oracle in oracles.items():
        shop.assert_equals(oracle, job.table_path(table))


def test_kafka(kafka, cli, new_job, monkeypatch):
    topic = kafka.topic(name="people")
    script = released("examples/people.sql").replace("127.0.0.1:9092", kafka.address)
    (cli.folder / "examples").mkdir()
    (cli.folder / "examples/people.sql").write_text(script)
    submit, show = commands("\n".join(re.findall("hudijoin .*", script)))
    running = cli.start(*submit).until_following()
    topic.send(re.search("`(.*?)`", script)[1])
    rows = cli.start(*show)
    rows.until(lambda: "Ann" in rows.out, "the record shows")
    interrupt(rows, 130)
    interrupt(running, 0)

    scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
    user = UserScramCredentialUpsertion("reader", scram, b"s3cret")
    kafka.admin.alter_user_scram_credentials([user])["reader"].result(60)
    monkeypatch.setenv("KAFKA_PASSWORD", "s3cret")
    job = new_job()
    names = {"hj": hj, "job": job}
    for block in blocks("docs/kafka.md", "python"):
        exec(block.replace("127.0.0.1:9092", kafka.address), names)
    login = kafka.tls | names["properties"]
    schema = "id STRING, name STRING, age INT, ts STRING, loc STRING"
    job.write(hj.Kafka(kafka.secure, "people", "csv", schema, "id", properties=login), "secure")
    catch_up(job)
    for table in ("people", "secure"):
        assert hj.read_table(job.table_path(table))["name"].to_pylist() == ["Ann"]
