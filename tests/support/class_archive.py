"""Runs a job, and waits for the archive of its classes.

The whole suite starts over a hundred JVMs, and this takes about 40% off the CPU time of each.
"""

import tempfile
from pathlib import Path

from hudijoin.gateway import class_archive
from support import servers
from support.command import Commands
from support.database import Database
from support.polling import until

_JOB = """
job = hj.Job("job", warehouse="lake", commit_every="1s")
job.write(shop["orders"], "orders", buckets=1, options={"hoodie.write.buffer.limit.bytes": 1})
job.write(job.read("orders").join(shop["orders"], on={"num": "id"}, take={"n": "num"}), "wide")
"""


def make(db, cli):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, num INT); INSERT orders VALUES (1, 1), (2, 1)")
    cli.job_file(db, _JOB)
    cli.run("submit", "job.py", "--until-caught-up")
    until(class_archive.path().exists, "the classes are archived", pause=0.2)


def prepare():
    if class_archive.path().exists():
        return
    with (
        servers.mysql("8.4") as server,
        Database(server, "shop") as database,
        tempfile.TemporaryDirectory() as scratch,
        Commands(Path(scratch)) as commands,
    ):
        make(database, commands)


if __name__ == "__main__":
    prepare()
