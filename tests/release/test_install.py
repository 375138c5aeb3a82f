"""Scenario A from clean environments outside the checkout, and the demo."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from support.command import ROOT, Commands
from support.scenario_a import EXAMPLE, SET_UP, STEPS

pytestmark = pytest.mark.slow


def install(folder, what, path):
    venv.create(folder / "venv")
    python = folder / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    subprocess.run(
        [*pip, "--constraint", ROOT / "constraints.txt", what],
        cwd=folder,
        env={**os.environ, "PATH": path},
        check=True,
    )
    return python


def run_scenario_a(db, folder, python, path):
    shutil.copy(EXAMPLE, folder)
    db.run(SET_UP)
    with Commands(folder, python) as cli:
        cli.environment |= db.environment | {"PATH": path}
        cli.run("submit", EXAMPLE.name, "--until-caught-up")
        for statements, _ in STEPS:
            db.run(statements)
        cli.run("submit", EXAMPLE.name, "--until-caught-up")
    show = [python.with_name("hudijoin"), "show", EXAMPLE.name, "wide", "--format", "csv"]
    printed = subprocess.check_output(show, cwd=folder, text=True)
    assert printed.splitlines() == ["id,num,name", "1,2,phone", "2,13,door", "3,33,screen"]


def test_from_a_wheel_with_java_alone_on_the_path(db, tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, ROOT]
    subprocess.run(build, check=True)
    (wheel,) = tmp_path.glob("hudijoin-*.whl")
    only_java = tmp_path / "bin"
    only_java.mkdir()
    (only_java / "java").symlink_to(shutil.which("java"))

    run_scenario_a(db, tmp_path, install(tmp_path, wheel, str(only_java)), str(only_java))


@pytest.mark.release
def test_from_a_git_url(db, tmp_path):
    path = os.environ["PATH"]
    run_scenario_a(db, tmp_path, install(tmp_path, f"git+{ROOT.as_uri()}", path), path)


def test_the_demo(cli):
    scratch = cli.folder / "scratch"
    scratch.mkdir()
    cli.environment["TMPDIR"] = str(scratch)

    printed = cli.run("demo").out

    assert "│ 3  │ screen │ 33  │" in printed
    assert printed.endswith("The wide table equals MySQL's join: 3 rows.\n")
    assert [path.suffix for path in scratch.iterdir()] == [".log"]
