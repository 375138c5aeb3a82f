"""TLS to MySQL, where its password must not appear, and the ports of an embedded run."""

import http.client
import json
import re
import stat
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import psutil
import pytest

import hudijoin as hj
from hudijoin.cli.job_file import load
from hudijoin.deploy import web_address
from support import scripts, web
from support.database import PASSWORD, Database, assert_verified
from support.polling import until

pytestmark = pytest.mark.slow

ORDERS = "CREATE TABLE orders (id INT PRIMARY KEY, num INT); INSERT orders VALUES (1, 1)"


@pytest.fixture
def job_on(new_job):
    def make(url, **tls):
        job = new_job()
        job.write(hj.MySQL(url, PASSWORD, **tls)["orders"], "orders", buckets=1)
        return job

    return make


def problem(job):
    (only,) = job.check().problems
    return str(only)


def test_modes_that_an_account_or_a_certificate_does_not_meet(own_server, certificates, job_on):
    ours, theirs = certificates / "ours-ca.pem", certificates / "theirs-ca.pem"
    with Database(own_server, "modes") as db:
        db.run(f"{ORDERS}; ALTER USER modes REQUIRE SSL")
        by_name = db.url.replace("127.0.0.1", "localhost")
        assert "without TLS" in problem(job_on(db.url, tls="disabled"))
        assert "gives no TLS that meets" in problem(job_on(db.url, tls_ca=theirs))
        assert "gives no TLS that meets" in problem(job_on(db.url, tls="verify_ca"))
        assert "gives no TLS that meets" in problem(job_on(by_name, tls_ca=ours))
        assert "no certificate" in problem(job_on(db.url, tls_ca=certificates / "ours-key.pem"))


def test_a_script_asks_for_tls_and_accepts_a_cascade(
    own_server, certificates, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)

    def job(options):
        return scripts.load(
            scripts.CATALOG,
            "CREATE DATABASE lake.shop;",
            scripts.pointed_at(db, scripts.mysql_table("t", scripts.KEY, options)),
            scripts.hudi_table("t", scripts.KEY),
            "INSERT INTO lake.shop.t SELECT id FROM t;",
        )

    with Database(own_server, "scripted") as db:
        db.run(
            "CREATE TABLE unseen (id INT PRIMARY KEY); CREATE TABLE t (id INT PRIMARY KEY, up INT,"
            " CONSTRAINT tree FOREIGN KEY (up) REFERENCES unseen (id) ON DELETE CASCADE);"
            "REVOKE SELECT ON scripted.* FROM scripted; GRANT SELECT ON t TO scripted"
        )
        trusting = f"'tls-ca' = '{certificates}/ours-ca.pem'"
        assert "cascades from scripted.unseen" in problem(job(trusting))
        assert job(f"{trusting}, 'accept-cascades' = 'other, tree'").check().ok
        assert "gives no TLS" in problem(job("'jdbc.properties.sslMode' = 'VERIFY_CA'"))


def test_each_mode_reads_over_tls_and_no_new_certificate_is_trusted(
    own_server, certificates, new_job
):
    ours = certificates / "ours-ca.pem"
    theirs = {f"ssl_{part}": f"{certificates}/theirs-{part}.pem" for part in ("ca", "cert", "key")}
    with Database(own_server, "verified") as db, Database(own_server, "preferred") as lax:
        sources = {
            "identity": (db, db.url, {"tls_ca": ours}),
            "ca": (
                db,
                db.url.replace("127.0.0.1", "localhost"),
                {"tls": "verify_ca", "tls_ca": ours},
            ),
            "preferred": (lax, lax.url, {}),
        }
        job = new_job()
        for name, (_, url, tls) in sources.items():
            job.write(hj.MySQL(url, PASSWORD, **tls)["orders"], name, buckets=1)
        for each in (db, lax):
            each.run(f"{ORDERS}; ALTER USER {each.name} REQUIRE SSL")
        with job.submit() as run:
            run.wait_until_caught_up(timeout=60)
            for each in (db, lax):
                each.run("UPDATE orders SET num = num + 1")
            assert_verified(job)
            for name, (each, *_) in sources.items():
                each.assert_equals("SELECT * FROM orders", job.table_path(name))
            try:
                with db.setting(**theirs):
                    db.run("ALTER INSTANCE RELOAD TLS")
                db.drop_binlog_connections()
                until(lambda: "CertPath" in (run.status().error or ""), "it is rejected")
                assert not db.binlog_connections()
            finally:
                db.run("ALTER INSTANCE RELOAD TLS")


def test_a_server_without_tls(db_on, job_on):
    db = db_on("8.0")
    db.run(ORDERS)
    assert job_on(db.url).check().ok
    assert 'gives no TLS that meets tls="required"' in problem(job_on(db.url, tls="required"))


def test_the_password_is_nowhere_even_with_a_debug_log_in_a_far_time_zone(db, cli, monkeypatch):
    # So many columns that Flink writes the job's graph to disk.
    columns = ", ".join(f"{'column_' * 8}{i} TINYINT" for i in range(1000))
    db.run(
        f"CREATE TABLE wide (id INT PRIMARY KEY, at_ TIMESTAMP, local_ DATETIME, {columns});"
        "INSERT wide (id, at_, local_) VALUES (1, '2026-03-08 05:45', '2026-03-08 02:30')"
    )
    cli.job_file(
        db, 'job = hj.Job("job", warehouse="lake")\njob.write(shop["wide"], "wide", buckets=1)'
    )
    cli.environment["HUDIJOIN_JAVA_OPTIONS"] += " -Dhudijoin.log.level=DEBUG"
    cli.environment |= {"TZ": "America/St_Johns", "TMPDIR": str(cli.folder)}
    monkeypatch.chdir(cli.folder)
    for name, value in db.environment.items():
        monkeypatch.setenv(name, value)
    job = load(cli.folder / "job.py")
    secret = PASSWORD.partition("-")[0]

    def assert_in_no_file():
        for path in cli.folder.rglob("*"):
            try:
                assert not path.is_file() or secret.encode() not in path.read_bytes(), path
            except FileNotFoundError:
                continue

    def page(path):
        return web.text(f"{job.status().web_url}/{path}")

    command = cli.start("submit", "job.py").until_following()
    db.run("INSERT wide (id, at_, local_) SELECT 2, at_, local_ FROM wide")
    assert_verified(job)
    times = hj.read_table(job.table_path("wide")).select(["at_", "local_"]).to_pylist()
    assert [[f"{each:%H:%M%z}" for each in row.values()] for row in times] == [
        ["05:45+0000", "02:30+0000"]
    ] * 2

    db.run(f"ALTER USER {db.name} ACCOUNT LOCK")
    db.drop_binlog_connections()
    command.until(lambda: "locked" in (job.status().error or ""), "a login has failed")
    shown = [repr(job.status()), repr(job.check())]
    db.run(f"ALTER USER {db.name} ACCOUNT UNLOCK")
    (flink_job,) = (f"jobs/{each['id']}" for each in json.loads(page("jobs"))["jobs"])
    shown += [page(f"{flink_job}/{part}") for part in ("config", "plan", "exceptions")]
    shown += [page("jobmanager/config"), page("jobmanager/environment"), repr(job.plan())]
    shown += [
        " ".join(psutil.Process(pid).cmdline()) for pid in (command.process.pid, command.jvm())
    ]
    assert [text for text in shown if secret in text] == []
    assert_in_no_file()
    assert " DEBUG " in next(cli.folder.glob("hudijoin-*.log")).read_text()

    # The web UI's secret is in the address that was printed, and in one private file.
    url = job.status().web_url
    assert f"Flink's web UI: {url}\n" in command.err
    secret = urlsplit(url).path[1:]
    assert len(secret) == 32
    assert [text for text in shown if secret in text] == []
    (private,) = cli.folder.glob("hudijoin-jvm-*/hudijoin-*.url")
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    private.unlink()
    (cli.folder / "command-0.err").unlink()
    assert_in_no_file()
    assert job.status().web_url == url.removesuffix(f"/{secret}")


def test_a_run_opens_one_port_and_that_asks_for_its_secret(db, job_on):
    db.run(ORDERS)
    job = job_on(db.url)
    assert job.check().ok
    before = ports()
    with job.submit() as run:
        address = urlsplit(run.web_url)
        assert ports() - before == {address.port}
        (flink_job,) = (f"/jobs/{each['id']}" for each in web.get(f"{run.web_url}/jobs")["jobs"])
        for method, path in [
            ("GET", "/"),
            ("GET", "/jobs"),
            ("GET", f"{address.path[:-1]}/jobs"),
            ("GET", f"{address.path}0/jobs"),
            ("POST", "/jobs"),
            ("POST", "/v1/jobs"),
            ("PATCH", f"{flink_job}?mode=cancel"),
        ]:
            with closing(http.client.HTTPConnection(address.netloc)) as connection:
                # A connection that has shown the secret once must show it again.
                connection.request("GET", f"{address.path}/jobs")
                assert b"jobs" in connection.getresponse().read()
                connection.request(method, path)
                assert connection.getresponse().status == 403, path

        # As a browser finds the UI's scripts, and as they find the API.
        page = web.text(run.web_url)
        assert '<base href="./">' in page
        for link in [*re.findall(r'<script src="([^"]+)"', page), "./config"]:
            assert web.text(urljoin(f"{run.web_url}/", link))
        run.wait_until_caught_up(timeout=60)


def ports():
    sockets = (each for child in psutil.Process().children() for each in child.net_connections())
    return {each.laddr.port for each in sockets if each.status == "LISTEN"}


def test_the_secret_is_not_printed_to_a_file_that_all_can_read():
    url = "http://127.0.0.1:8081/secret"
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, Path(folder, "log").open("w") as log:
        for of_folder, of_log, printed in [
            (0o755, 0o644, "http://127.0.0.1:8081"),
            (0o755, 0o600, url),
            (0o700, 0o644, url),
        ]:
            Path(folder).chmod(of_folder)
            Path(log.name).chmod(of_log)
            assert web_address.for_output(url, log) == printed
