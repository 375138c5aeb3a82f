"""A run leaves an archive of its classes, which later JVMs use and never depend on."""

import pytest

from hudijoin.gateway import class_archive
from support.class_archive import make

pytestmark = pytest.mark.slow

_PLANNER = "io.hudijoin.plan.Planner"


@pytest.mark.release
def test_later_commands_use_the_archive_unless_it_is_damaged(db, cli, monkeypatch):
    cache, loaded = str(cli.folder / "my cache"), cli.folder / "loaded.txt"
    monkeypatch.setenv("XDG_CACHE_HOME", cache)
    cli.environment["XDG_CACHE_HOME"] = cache
    make(db, cli)
    cli.environment["HUDIJOIN_JAVA_OPTIONS"] += f" -Xlog:class+load:file={loaded}::filecount=0"

    def source_of(name, *command):
        loaded.unlink(missing_ok=True)
        cli.run(*command)
        return loaded.read_text().split(f" {name} source: ")[1].splitlines()[0]

    assert source_of(_PLANNER, "plan", "job.py") == "shared objects file"
    # Java 17 archives no class whose jar has a space in its path.
    rpc = source_of("org.apache.pekko.actor.Actor", "submit", "job.py", "--until-caught-up")
    assert "/my%20cache/hudijoin/classes/" in rpc
    class_archive.path().unlink()
    class_archive.path().write_bytes(bytes(4096))
    assert source_of(_PLANNER, "plan", "job.py").endswith("hudijoin.jar")


def test_a_job_runs_where_no_cache_can_be_made(db, cli):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY); INSERT orders VALUES (1)")
    cli.job_file(db, 'job = hj.Job("job", "lake", "shop"); job.write(shop["orders"], "orders")')
    cli.environment["XDG_CACHE_HOME"] = str(cli.folder / "job.py")
    cli.run("submit", "job.py", "--until-caught-up")
    db.assert_equals("SELECT * FROM orders", cli.folder / "lake/shop/orders")
