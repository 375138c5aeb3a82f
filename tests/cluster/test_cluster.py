"""The job on stock Flink clusters: submitted to a session, and as a bundle in application mode."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from pyarrow.fs import FileSelector

import hudijoin as hj
from support import lake
from support.database import PASSWORD
from support.polling import catch_up, until
from support.scenario_a import DOOR, PHONE, SCREEN, SET_UP, STEPS, rows
from support.servers import flink
from support.servers.s3 import BUCKET
from support.workloads import shop

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

STAR = """
from support.workloads.shop import joins

job = hj.Job("star", warehouse={warehouse!r}, commit_every="1s", parallelism={parallelism})
job.write(joins(shop.__getitem__)["star"], "star")
"""

MIRROR_ON_S3 = f"""
job = hj.Job("job", warehouse="s3a://{BUCKET}/lake")
job.write(shop["orders"], "orders")
"""

SCENARIO_A = """
job = hj.Job("Scenario A", {warehouse!r}, "shop", commit_every="1s", catalog=hj.{catalog!r})
job.mirror(shop)
job.write(job.read("orders").join(job.read("product"), on="id").where("num > 0"), "wide")
"""

LATER = "CREATE TABLE later (id INT PRIMARY KEY); INSERT later VALUES (1)"

SHIP = """
echo "$@" | cat - "$FLINK_CONF_DIR/config.yaml" >"$FLINK_HOME/options"
for option; do
  if [[ $option == -Dyarn.ship-files=* ]]; then
    IFS=';' read -ra files <<<"${option#*=}"
    cp -p "${files[@]}" "$FLINK_HOME"
  fi
done
"""


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with flink.Cluster(tmp_path_factory.mktemp("flink")) as cluster:
        yield cluster.start_session(task_managers=2)


@pytest.fixture
def cluster(session):
    """A test that fails leaves no job behind for the next one."""
    yield session
    session.cancel_jobs()


def living(cluster):
    return [each for each in cluster.task_managers.values() if each.poll() is None]


def test_a_star_outlives_frozen_and_killed_task_managers(cluster, db, cli, tmp_path):
    store = shop.Shop(db, seed=13, orders=400)
    store.change(500)
    warehouse = str(tmp_path / "lake")
    cli.job_file(db, STAR.format(warehouse=warehouse, parallelism=2))
    cli.environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    job = hj.Job("star", warehouse=warehouse, commit_every="1s", parallelism=3)
    job.write(shop.joins(db.source.__getitem__)["star"], "star")
    table = job.table_path("star")

    def commits_without(name):
        until(lambda: name not in cluster.hosts("writer"), "the job has moved", pause=0.5)
        before = lake.head(table)
        until(lambda: lake.head(table) >= before + 2, f"the job commits without {name}")

    submitted = cli.run("submit", "job.py", "--target", cluster.url)
    assert "Starting job star." in submitted.err
    with store.busy():
        until(lambda: job.status().tables["star"].commits, "the first commit")
        (committer,) = cluster.hosts("committer")
        (writer,) = cluster.hosts("writer") - {committer}
        with pytest.raises(hj.Error, match="is running already"):
            job.submit()
        # After the first, all of the job is on the second, which then holds the committer too.
        for name in (writer, committer):
            assert name in cluster.hosts("writer")
            cluster.task_managers[name].send_signal(signal.SIGSTOP)
            commits_without(name)
            cluster.task_managers[name].send_signal(signal.SIGCONT)
            until(lambda: cluster.slots() == 4, f"{name} is back")
        assert cluster.hosts("committer") == {writer}
        cluster.task_managers[writer].kill()
        cluster.start_task_manager()
        commits_without(writer)

        status = json.loads(cli.run("status", "job.py", "--json").out)
        assert (status["state"], status["web_url"]) == ("running", cluster.url)
        assert status["tables"]["star"]["lag_seconds"] is not None
        assert cli.run("stop", "job.py").err == "Saved and stopped.\n"
        assert len(list(tmp_path.glob("lake.hudijoin/star/savepoints/*/_metadata"))) == 1
        assert job.status().state == "stopped"

        until(lambda: cluster.get("overview")["slots-available"] == 4, "the slots are free")
        run = job.submit(cluster.url)
        assert run.resumed
        run.wait_until_caught_up(timeout=90)
    with run:
        assert len(cluster.hosts("writer")) == 2
        run.wait_until_caught_up(timeout=90)
        db.assert_equals(shop.ORACLES["star"], table)
        assert job.verify().equal
    completions = Counter(lake.writes(table) + lake.compactions(table))
    assert set(completions.values()) == {1}


def test_a_job_heals_with_nobody_connected(cluster, db, new_job, hive):
    db.run(SET_UP)
    job = new_job(commit_every="500ms", catalog=hj.Hive(hive.uri, database=db.name))
    job.write(db["orders"], "orders", buckets=1)
    job.write(job.read("orders").join(db["product"], on="id").where("num > 0"), "wide", buckets=1)
    with job.submit(cluster.url) as run:
        run.wait_until_caught_up(timeout=120)
        db.run("TRUNCATE product; INSERT product VALUES (1, 'door'); UPDATE orders SET num = 7")
        until(lambda: rows(job.table_path("wide")) == [(1, "door", 7)], "it is refilled", pause=0.5)
        until(lambda: job.status().state == "running", "the new job reports")
        until(lambda: len(cluster.jobs("CANCELED")) >= 2, "the sources are merged", pause=0.5)

        db.run("ALTER TABLE orders ADD note INT DEFAULT 5")
        run.wait_until_caught_up(timeout=120)
        db.assert_equals("SELECT * FROM orders", job.table_path("orders"))
        assert [event.tables for event in job.status().history] == [["wide"], ["orders", "wide"]]
        assert hive.entry(db.name, "orders_rt")["sd"]["cols"][-1]["name"] == "note"
        assert job.verify().equal
    until(lambda: cluster.get("overview")["jobs-running"] == 0, "no job is left")
    assert job.status().state == "stopped"


@pytest.mark.release
def test_runs_that_stop_or_fail_leave_no_class_loaders(cluster, db, new_job):
    db.run(SET_UP)
    job = new_job(commit_every="1s")
    job.write(db["orders"], "orders", options={"hoodie.compact.inline.max.delta.commits": 2})
    job.write(job.read("orders").join(db["product"], on="id").where("num > 0"), "wide")
    before = {jvm: flink.job_class_loaders(jvm) for jvm in (cluster.job_manager, *living(cluster))}
    hosted = Counter()
    # Flink lets go of the last runs' loaders late. A leak would keep one for each run.
    while max(hosted.values(), default=0) < 4:
        number = hosted.total() + 1
        db.run(f"UPDATE orders SET num = {number}")
        with job.submit(cluster.url) as run:
            assert run.resumed == (number > 1)
            run.wait_until_caught_up(timeout=180)
            hosted.update(cluster.hosts("committer"))
        assert rows(job.table_path("wide")) == [(1, "phone", number)]

    # The state fits an embedded run too, and that one's fits the cluster.
    db.run("UPDATE orders SET num = 99")
    assert catch_up(job).resumed
    assert rows(job.table_path("wide")) == [(1, "phone", 99)]

    run = job.submit(cluster.url)
    assert run.resumed
    run.wait_until_caught_up(timeout=60)
    foreign = (
        job.table_path("orders") / ".hoodie/timeline/99990101000000000.replacecommit.requested"
    )
    foreign.touch()
    db.run("UPDATE orders SET num = 100")
    with pytest.raises(hj.Error, match=r"(?s)has failed.*Another tool.*Fix: ") as failure:
        run.wait()
    assert failure.value.cause == "storage"
    assert not job.stop()

    for jvm, count in before.items():
        until(lambda jvm=jvm, most=count + 3: flink.job_class_loaders(jvm) <= most, "unloaded")


def test_a_cluster_that_cannot_run_the_job_is_refused(cluster, db, hdfs, new_job, tmp_path):
    db.run(SET_UP)
    on_hdfs = hj.Job("job", warehouse=f"{hdfs.url}/lake")
    on_hdfs.write(db["orders"], "orders")
    (problem,) = on_hdfs.check(target=cluster.url).problems
    assert "hadoop-client-api" in problem.fix

    job = new_job()
    job.write(db["orders"], "orders")
    with (
        flink.older(tmp_path / "older") as url,
        pytest.raises(hj.Error, match=r"runs Flink 1\.20\.3, and this .* needs Flink 2\.2"),
    ):
        job.submit(url)
    with pytest.raises(hj.Error, match="No Flink cluster answers at"):
        job.submit(url)
    assert not list(tmp_path.glob("lake*"))


def test_a_cluster_without_the_s3_plugin_is_told_so(cluster, db, s3, cli):
    db.run(SET_UP)
    cli.job_file(db, MIRROR_ON_S3)
    cli.environment |= s3.environment
    refused = cli.run("submit", "job.py", "--target", cluster.url, status=1)
    assert "copy opt/flink-s3-fs-hadoop" in refused.err
    assert cluster.job_manager.poll() is None
    # The job manager had begun a term of the lease, which must not hold the next submit up.
    lease = s3.files().get_file_info(FileSelector(f"{BUCKET}/lake.hudijoin/job/lease"))
    (term,) = (file.path for file in lease if file.path.endswith(".json"))
    assert json.load(s3.files().open_input_file(term))["released"]


def test_a_bundle_runs_on_hdfs_with_no_python(db, hdfs, hive, cli, tmp_path):
    db.run(SET_UP)
    warehouse = f"{hdfs.url}/bundled"
    catalog = hj.Hive(hive.uri, database=db.name)
    cli.job_file(db, SCENARIO_A.format(warehouse=warehouse, catalog=catalog))
    made = cli.run("bundle", "job.py", "--to", "bundle")
    assert f"127.0.0.1:{db.server.port} in SHOP_PASSWORD." in made.out
    bundle = tmp_path / "bundle"
    for file in filter(Path.is_file, bundle.iterdir()):
        assert "s3cret" not in file.read_text()
    deployment = yaml.safe_load((bundle / "flinkdeployment.yaml").read_text())
    assert deployment["metadata"]["name"] == "hudijoin-scenario-a"
    (container,) = deployment["spec"]["jobManager"]["podTemplate"]["spec"]["containers"]
    assert [each["name"] for each in container["env"]] == ["SHOP_PASSWORD"]
    shipped = shipped_by_yarn_sh(bundle, tmp_path / "yarn")

    with flink.Cluster(tmp_path / "flink") as application:
        # As the bundle's Dockerfile lays them out.
        shutil.copytree(bundle / "jars", application.home / "usrlib")
        for jar in (*bundle.glob("jars/hadoop-client-*"), *bundle.glob("jars/commons-logging-*")):
            shutil.copy(jar, application.home / "lib")
        application.environment["PATH"] = str(without_python(tmp_path / "bin"))
        application.start_task_manager()
        application.environment["SHOP_PASSWORD"] = PASSWORD
        main = deployment["spec"]["job"]["entryClass"]
        job = hj.Job("Scenario A", warehouse=warehouse, database="shop")
        job.write(db["orders"], "orders")

        def run_until(folder, expected, then=None):
            application.start_application("--job-classname", main, folder / "job.json")
            until(application.is_running_a_job, "the job runs", pause=0.2)
            until(lambda: rows(f"{warehouse}/shop/wide") == expected, "the rows are joined")
            if then:
                db.run(then)
                until(lambda: rows(f"{warehouse}/shop/wide") == [], "it is refilled", pause=0.5)
                until(lambda: holds_rows(f"{warehouse}/shop/later"), "it is mirrored", pause=0.5)
            until(lambda: job.status().state == "running", "the job reports")
            assert job.stop()
            assert application.job_manager.wait(timeout=60) == 0

        run_until(bundle, [PHONE])
        db.run(";".join(statements for statements, _ in STEPS))
        del application.environment["SHOP_PASSWORD"]
        run_until(shipped, [PHONE, DOOR, SCREEN], then=f"TRUNCATE product; {LATER}")
        log = (application.home / "job-manager.log").read_text()
        assert "from savepoint" in log
        assert "s3cret" not in log
    assert hive.entry(db.name, "later_ro")["sd"]["location"] == f"{warehouse}/shop/later"
    assert not [*bundle.glob("jars/glue-*"), *bundle.glob("jars/hudijoin-s3*")]


def holds_rows(table):
    with suppress(hj.Error):
        return len(hj.read_table(table)) > 0
    return False


def shipped_by_yarn_sh(bundle, home):
    """There is no YARN here, so the script's commands note their options and copy its files."""
    (home / "bin").mkdir(parents=True)
    for name, text in {"hadoop": "", "flink": SHIP}.items():
        (home / "bin" / name).write_text(f"#!/bin/bash\n{text}")
        (home / "bin" / name).chmod(0o755)
    path = f"{home}/bin:{os.environ['PATH']}"
    environment = {"PATH": path, "FLINK_HOME": str(home), "SHOP_PASSWORD": PASSWORD}
    subprocess.run([bundle / "yarn.sh"], env=environment, check=True)
    options = (home / "options").read_text()
    assert "s3cret" not in options
    assert "containerized" not in options
    assert (home / "hudijoin-variables").stat().st_mode & 0o077 == 0
    return home


def without_python(folder):
    """Every program on the PATH but Python's."""
    folder.mkdir()
    for each in map(Path, os.get_exec_path()):
        for program in each.glob("*"):
            if (
                not program.name.startswith(("py", "pip"))
                and not (folder / program.name).is_symlink()
            ):
                (folder / program.name).symlink_to(program)
    return folder
