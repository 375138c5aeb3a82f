"""A run leaves an archive of its classes, which later JVMs use and never depend on."""

import pytest

from hudijoin.gateway import class_archive
from support.class_archive import make

pytestmark = pytest.mark.slow


def test_later_commands_use_the_archive_unless_it_is_damaged(db, cli, monkeypatch):
    cache, loaded = str(cli.folder / "my cache"), cli.folder / "loaded.txt"
    monkeypatch.setenv("XDG_CACHE_HOME", cache)
    cli.environment["XDG_CACHE_HOME"] = cache
    make(db, cli)
    cli.environment["HUDIJOIN_JAVA_OPTIONS"] += f" -Xlog:class+load:file={loaded}::filecount=0"

    def planner_comes_from():
        loaded.unlink(missing_ok=True)
        cli.run("plan", "job.py")
        return loaded.read_text().split(" io.hudijoin.plan.Planner source: ")[1].splitlines()[0]

    assert planner_comes_from() == "shared objects file"
    class_archive.path().unlink()
    class_archive.path().write_bytes(bytes(4096))
    assert planner_comes_from().endswith("hudijoin.jar")
