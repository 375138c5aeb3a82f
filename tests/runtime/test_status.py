"""`status`, `stop` and the metrics of a job that another process runs."""

import json
import os
import re
import signal
import socket
import threading
import time
from dataclasses import replace
from datetime import datetime, timezone

import pytest

import hudijoin as hj
from support import lake, web
from support.command import listening
from support.polling import until

JOB = """
job = hj.Job("job", warehouse="lake", database="shop", commit_every="200ms")
job.write(shop["orders"], "orders")
job.write(job.read("orders"), "wide")
"""


@pytest.fixture
def job(db, job_file):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, num INT); INSERT INTO orders VALUES (1, 1)")
    return job_file(JOB)


def test_a_job_that_was_never_submitted(job, cli):
    for verb in (job.status, job.stop, job.verify):
        with pytest.raises(hj.Error, match="has not been submitted: there is no record"):
            verb()
    assert not (cli.folder / "lake.hudijoin").exists()


def test_the_status_of_an_earlier_format(job, cli):
    record = cli.folder / "lake.hudijoin/job"
    record.mkdir(parents=True)
    (record / "lock").touch()
    released = {
        "format": 2,
        "progress": {"state": "running", "sources": [], "topics": [], "tables": []},
        "pace": {"idle": True, "movedAt": 0, "tables": {}},
        "error": None,
        "commit_every_millis": 200,
        "web_url": "http://127.0.0.1:8081",
        "log_path": "log",
    }
    (record / "status.json").write_text(json.dumps(released))
    status = job.status()
    assert (status.state, status.log_path, status.web_url) == ("failed", "log", None)
    assert "ended without saving" in status.error

    (record / "status.json").write_text(json.dumps(released | {"format": 99}))
    with pytest.raises(hj.Error, match="written by a newer hudijoin") as refusal:
        job.status()
    assert refusal.value.cause == "later_format"


@pytest.mark.parametrize("typed", [True, -1, 65536, "", "host", ":9249", "http://host:9249"])
def test_an_address_for_metrics_that_is_none(job, typed):
    with pytest.raises(hj.Error, match="is not an address"):
        job.submit(metrics=typed)


@pytest.mark.slow
def test_a_port_for_metrics_that_is_taken(job, cli):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(hj.Error, match="Metrics cannot be served"),
    ):
        job.submit(metrics=taken.getsockname()[1])
    assert not (cli.folder / "lake").exists()


@pytest.mark.slow
def test_status_and_stop_in_the_process_that_runs_the_job(db, new_job, cli):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, up INT); INSERT INTO orders VALUES (1, 2)")
    job = new_job(commit_every="100ms")
    job.write(db["orders"], "orders")
    job.write(db["orders"].join(db["orders"], on={"up": "id"}, take={"top": "up"}), "wide")
    with job.submit(metrics=0) as run:
        run.wait_until_caught_up(timeout=60)
        until(lambda: job.status().activity == "idle", "it is idle")
        orders, wide = job.status().tables.values()
        assert (orders.phase, orders.commits, orders.state_bytes) == ("following", 1, 0)
        assert (wide.phase, wide.waiting, wide.last_commit) == ("following", 1, None)
        assert wide.state_bytes > 0
        metrics = web.text(run.metrics_url)
        assert 'hudijoin_commits{job_name="job",table="orders",} 1.0' in metrics
        assert 'hudijoin_waiting_rows{job_name="job",table="wide",} 1.0' in metrics

        # The record's word, which needs no JVM, is the run's own.
        assert without_ages(job.status()) == without_ages(run.status())
        assert job.status().web_url == run.web_url
        cli.job_file(db, JOB)
        cli.environment["HUDIJOIN_JAVA"] = "no-such-java"
        cli.environment |= {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "80"}
        watch = cli.start("status", "job.py", "--watch")
        watch.until(lambda: watch.out.count("running and idle") > 1, "the page is drawn again")
        assert job.stop()
        assert run.status().state == job.status().state == "stopped"
    assert "Job job is stopped." in watch.ends_with(0).out
    assert "\N{HORIZONTAL ELLIPSIS}" not in watch.out
    with pytest.raises(OSError, match="refused"):
        web.text(run.metrics_url)
    assert " INFO  JobControl " in run.log_path.read_text()

    with job.submit() as run:
        db.run("ALTER TABLE orders DROP up")
        with pytest.raises(hj.Error, match="Job job has paused wide") as failure:
            run.wait_until_caught_up(timeout=60)
    assert (failure.value.cause, failure.value.tables) == ("column_missing", ("wide",))


def without_ages(status):
    tables = {name: replace(each, lag_seconds=None) for name, each in status.tables.items()}
    return replace(status, tables=tables, still_seconds=None, still_part=None)


@pytest.mark.slow
def test_idle_stalled_stopped_and_killed(job, db, cli):
    began = datetime.now(timezone.utc)
    submit = cli.start("submit", "job.py", "--metrics", "0").until_following()
    watch = cli.start("status", "job.py", "--watch", "--json")

    # Idle for longer than a stall takes, with no lag to show for it.
    idle_since = until(lambda: job.status().activity == "idle" and time.time(), "it is idle")
    until(
        lambda: time.time() - job.status().tables["wide"].lag_seconds > idle_since + 3, "3 s pass"
    )
    until(lambda: job.status(stall_after="3s").activity == "idle", "it is still idle")
    wide = job.status().tables["wide"]
    assert wide.commits == 1
    assert began < wide.last_commit < datetime.now(timezone.utc)
    page = cli.run("status", "job.py").out
    assert page.startswith("Job job is running and idle.")
    assert re.search(rf"{db.name}.orders +binlog +1\b", page)
    assert re.search(rf"wide +following +[\d.]+ s +- +{wide.last_commit:%F %T} +1\b", page)

    # The mirror has the change, and the last table cannot commit it.
    with lake.stalling(job.table_path("wide") / ".hoodie/hoodie.properties") as is_committing:
        db.run("UPDATE orders SET num = 2")
        changed = time.time()
        submit.until(is_committing, "the commit has begun")
        until(lambda: job.status(stall_after="3s").activity == "stalled", "it is stalled")
        asked = time.time()
        stalled = cli.run("status", "job.py", "--json", "--stall-after", "3s", status=1)
        assert "is stalled: the commit of table wide has not moved for" in stalled.err
        tables = json.loads(stalled.out)["tables"]
        assert (tables["orders"]["commits"], tables["wide"]["commits"]) == (2, 1)
        assert tables["wide"]["lag_seconds"] >= round(asked - changed, 1)

        url = re.search(r"Metrics: (http://127.0.0.1:\S+)", submit.err)[1]
        metrics = web.text(url)
        lag = re.search(r'hudijoin_lag_seconds\{job_name="job",table="wide",?\} (\S+)', metrics)
        assert float(lag[1]) >= asked - changed
        assert "flink_" not in metrics
        assert "flink_jobmanager_job_numberOfCompletedCheckpoints" in web.text(f"{url}/flink")
        jvm = submit.jvm()
        assert listening(jvm) == {"127.0.0.1"}

        with pytest.raises(hj.Error, match="asked to stop, and is still running after 100ms"):
            job.stop(timeout="100ms")
        submit.process.kill()
        until(lambda: not listening(jvm), "the JVM has ended with Python")
    assert "ended without saving" in watch.ends_with(1).err
    assert json.loads(watch.out.splitlines()[-1])["state"] == "failed"

    # The request to stop was for the run that died.
    submit = cli.start("submit", "job.py").until_following()
    os.kill(submit.jvm(), signal.SIGSTOP)
    until(lambda: job.status(stall_after="1s").activity == "stalled", "a frozen process stalls")
    os.kill(submit.jvm(), signal.SIGCONT)

    assert cli.run("stop", "job.py").err == "Saved and stopped.\n"
    assert len(list(cli.folder.glob("lake.hudijoin/job/savepoints/*/_metadata"))) == 1
    db.assert_equals("SELECT * FROM orders", job.table_path("wide"))
    assert submit.ends_with(0).err.endswith("Stopped.\n")
    assert cli.run("status", "job.py").out.startswith("Job job is stopped.")
    # The mirror's commit is read again if the checkpoint fell just before its end.
    assert job.status().tables["wide"].commits in (2, 3)
    assert not job.stop()


@pytest.mark.slow
def test_ctrl_c_in_a_wait_is_a_keyboard_interrupt(db, new_job):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY)")
    job = new_job()
    job.write(db["orders"], "orders")
    with job.submit() as run:
        # Nearly all of a wait is spent in a call to the JVM.
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            run.wait()
        assert run.status().state != "stopped"
    assert job.status().state == "stopped"
