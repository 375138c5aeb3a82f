"""Archives the classes that a job loads, and prints the JVM options that use the archive.

The whole suite starts over a hundred JVMs, and this takes about 40% off the CPU time of each.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from hudijoin.gateway import java
from support import servers
from support.command import SHORT_LIVED, Commands
from support.database import Database

_JOB = """
job = hj.Job("job", warehouse="lake", commit_every="1s")
job.write(shop["orders"], "orders", buckets=1, options={"hoodie.write.buffer.limit.bytes": 1})
job.write(job.read("orders").join(shop["orders"], on={"num": "id"}, take={"n": "num"}), "wide")
"""


def write(archive, db, cli):
    classes = cli.folder / "classes.txt"
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, num INT); INSERT orders VALUES (1, 1), (2, 1)")
    cli.job_file(db, _JOB)
    listing = f"-XX:DumpLoadedClassList={classes}"
    cli.environment["HUDIJOIN_JAVA_OPTIONS"] = shlex.join([*SHORT_LIVED, listing])
    cli.run("submit", "job.py", "--until-caught-up")
    # The JVM ends abruptly, perhaps within a line.
    classes.write_text(classes.read_text().rpartition("\n")[0])
    dump = ["-Xshare:dump", f"-XX:SharedClassListFile={classes}", archive]
    subprocess.run([*java.command(str(cli.folder))[:-1], *dump], check=True, capture_output=True)


if __name__ == "__main__":
    option = f"-XX:SharedArchiveFile={Path(sys.argv[1], 'classes.jsa').resolve()}"
    with (
        servers.mysql("8.4") as server,
        Database(server, "shop") as database,
        tempfile.TemporaryDirectory() as scratch,
        Commands(Path(scratch)) as commands,
    ):
        write(option, database, commands)
    print(shlex.join([*SHORT_LIVED, option]))
