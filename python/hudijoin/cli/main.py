"""The command line: its verbs, their flags and the exit status."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from hudijoin.cli.job_file import load
from hudijoin.cli.messages import grouped
from hudijoin.errors import Error

_INTERRUPTED = 130

# Each may be repeated with a table's name, or stand alone.
_RELOADS = {
    "refill": "write that table again; with no name, all that read no topic",
    "rebuild": "first discard that table and those that read it; with no name, all",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        try:
            _dispatch(**vars(arguments))
        finally:
            # Where both streams go to one file, an error must come last.
            sys.stdout.flush()
    except Error as error:
        print("hudijoin:", "\n\n".join(grouped(str(error).split("\n\n"))), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has all that it wants, as with `| head`. Python's last flush must not fail.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _dispatch(verb: str, **flags: Any) -> None:
    """Calls the function of the verb's name, whose parameters are named as the verb's flags."""
    # Each verb has a module of its own, so that none waits for the libraries of another.
    module = import_module("hudijoin.demo.scenario" if verb == "demo" else f"hudijoin.cli.{verb}")
    if "job" in flags:
        flags["job"] = load(flags["job"])
    flags |= {flag: True for flag in _RELOADS if None in flags.get(flag, ())}
    getattr(module, verb)(**flags)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hudijoin",
        description="Keeps a wide Hudi table equal to a SQL join over live MySQL tables.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=metadata.version("hudijoin"))
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")

    def verb(name: str, summary: str, *, job: bool = True) -> argparse.ArgumentParser:
        # An abbreviation that works today would break when a later flag shares its start.
        added = verbs.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if job:
            added.add_argument("job", type=Path, metavar="JOB", help="a Python file or SQL script")
        return added

    verb("demo", "Run a join on a throwaway MySQL, and compare it with MySQL's own.", job=False)

    init = verb("init", "Write a job file that mirrors a MySQL database.", job=False)
    init.add_argument("url", metavar="URL", help="as mysql://user@host:3306/database")
    init.add_argument("table", metavar="TABLE", nargs="?", help="also keep a wide table of this")
    init.add_argument("--to", type=Path, default="job.py", metavar="FILE", help="by default job.py")
    init.add_argument("--tls", metavar="MODE", help="as in MySQL's clients")
    init.add_argument("--tls-ca", type=Path, metavar="FILE", help="the authorities to trust")

    check = verb("check", "List every problem with its fix. Exits 1 if there is one.")

    submit = verb("submit", "Start or resume a job. Ctrl-C saves and stops it.")
    submit.add_argument(
        "--until-caught-up",
        action="store_true",
        help="commit all that the sources hold now, then save and exit",
    )
    submit.add_argument("--metrics", metavar="[HOST:]PORT", help="serve Prometheus, on loopback")

    plan = verb("plan", "Tell what submit would do. Exits 1 if a table needs a rebuild.")
    form = plan.add_mutually_exclusive_group()
    form.add_argument(
        "--ddl", action="store_true", help="print Spark SQL that registers the tables"
    )
    plan.add_argument("--all", dest="every", action="store_true", help="describe every table")
    for each in (submit, plan):
        for flag, meaning in _RELOADS.items():
            each.add_argument(
                f"--{flag}", action="append", nargs="?", default=[], metavar="TABLE", help=meaning
            )

    for each in (submit, check):
        each.add_argument("--target", metavar="URL", help="a Flink cluster, as http://flink:8081")

    bundle = verb("bundle", "Write what a cluster needs to run the job without Python.")
    bundle.add_argument("--to", type=Path, metavar="FOLDER", help="by default ./NAME-bundle")

    status = verb("status", "Tell how a job is doing. Exits 1 if it needs you.")
    status.add_argument("--watch", action="store_true", help="go on until the job ends")
    for each in (submit, status):
        each.add_argument("--stall-after", metavar="DURATION", help="2m, or 3 commit intervals")

    stop = verb("stop", "Have a running job save, make its last commits and stop.")
    stop.add_argument("--timeout", metavar="DURATION", default="15m", help="how long to wait")

    compact = verb("compact", "Merge all that is committed into Parquet now.")
    compact.add_argument("tables", nargs="*", metavar="TABLE", help="by default, all")

    verify = verb("verify", "Compare each table with its sources. Exits 1 if one differs.")
    verify.add_argument("--repair", action="store_true", help="mend what is found, through the job")
    verify.add_argument(
        "--limit", type=_limit, default=100, metavar="N", help="list at most N keys of each kind"
    )

    show = verb("show", "Print the rows of a table, in the order of its key.")
    show.add_argument("name", metavar="TABLE", help="the table's name in the job")
    show.add_argument("--follow", action="store_true", help="go on to print each change")
    show.add_argument("--columns", type=_names, metavar="A,B", help="only these, in this order")
    show.add_argument("--where", metavar="SQL", help='a condition, as in "num > 10"')
    show.add_argument("--limit", type=_limit, metavar="N", help="at most N of the current rows")
    show.add_argument("--format", dest="form", choices=["table", "csv", "json"], default="table")
    for takes in (check, form, bundle, status, verify):
        takes.add_argument("--json", dest="as_json", action="store_true", help="an object a line")
    return parser


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in text.split(",")))


def _limit(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of rows")
    return int(text)
