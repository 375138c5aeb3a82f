"""Gets the Job of a Python file or a SQL script, without starting it."""

import contextlib
import runpy
import sys
import traceback
from pathlib import Path

from hudijoin import sql
from hudijoin.api.job import Job, SubmittedWhileLoading, loading
from hudijoin.errors import Error


def load(file: Path) -> Job:
    if not file.is_file():
        raise Error(
            f"{file} is not a Python file or a SQL script.",
            "give the path of a file that makes one hj.Job, or of one whose name ends in .sql.",
        )
    if file.suffix.lower() == ".sql":
        return sql.load(file)
    jobs: list[Job] = []
    token = loading.set(jobs)
    # As under `python FILE`, it can import the files beside it.
    sys.path.insert(0, str(file.resolve().parent))
    try:
        # What the file prints must not mix with a verb's output.
        with contextlib.suppress(SubmittedWhileLoading), contextlib.redirect_stdout(sys.stderr):
            runpy.run_path(str(file), run_name="__hudijoin__")
    except Exception as error:
        raise Error(_blame(file, error)) from None
    finally:
        loading.reset(token)
    if len(jobs) != 1:
        raise Error(
            f"{file} makes {len(jobs)} jobs, and one is needed.",
            'make one hj.Job in it, and not under `if __name__ == "__main__"`.',
        )
    return jobs[0]


def _blame(file: Path, error: Exception) -> str:
    """The line's number and not its text, which may hold a password."""
    if isinstance(error, SyntaxError):
        where = f"{error.filename or file}, line {error.lineno or 1}"
        return f"{where}: {error.msg}.\nFix: correct the Python, and save the file as UTF-8."
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(file)]
    what = error if isinstance(error, Error) else f"{type(error).__name__}: {error}"
    return f"{file}, line {lines[-1]}: {what}" if lines else f"{file}: {what}"
