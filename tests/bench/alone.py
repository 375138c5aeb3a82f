"""Times the join alone, and the CDC source alone, with the programs in java/job/src/bench."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from bench import our_job, terms
from bench.load import WrongRows, columns, join, wide_columns
from hudijoin.api.description import credentials, define
from hudijoin.gateway import class_archive, java
from hudijoin.gateway import jvm as gateway
from support.database import PASSWORD
from support.servers import jdk
from support.servers.peer import PROGRAMS


class Programs:
    """They run on hudijoin's own class path, so both joins have the same Flink."""

    def __init__(self, folder):
        self._classes = folder
        shutil.copytree(PROGRAMS / "META-INF", folder / "META-INF")
        sources = set(PROGRAMS.glob("*.java")) - {PROGRAMS / "Peer.java"}
        jdk.javac(sources, java.command(str(folder))[-2], folder)

    def our_join(self, shop, load, tables, commit_seconds, java_options):
        """Gives the changes, the seconds and the bytes of state."""
        pipeline = terms.Pipeline(looked_up=tables, commit_seconds=commit_seconds)
        return self._join(shop, load, pipeline, None, {}, java_options)

    def sql_join(self, shop, load, tables, commit_seconds, settings, java_options):
        def table(name, fields):
            fields += ", PRIMARY KEY (id) NOT ENFORCED"
            return f"CREATE TABLE {name} ({fields}) WITH ('connector' = 'bench')"

        statements = [table(name, columns(name)) for name in ("orders", *tables)]
        statements += [table("wide", wide_columns(tables)), f"INSERT INTO wide {join(tables)}"]
        pipeline = terms.Pipeline(looked_up=tables, commit_seconds=commit_seconds)
        return self._join(shop, load, pipeline, statements, settings, java_options)

    def source(self, shop, tables, commit_seconds, java_options):
        """Seconds from the start of the JVM until the source has put out every row."""
        pipeline = terms.Pipeline(mirrors=tables, commit_seconds=commit_seconds)
        request = {"password": PASSWORD, "rows": sum(shop.load.sizes[table] for table in tables)}
        return self._run("SourceAlone", shop, pipeline, request, java_options)["seconds"]

    def _join(self, shop, load, pipeline, statements, settings, java_options):
        request = {
            "events": [str(file) for file in load.events(pipeline.looked_up)],
            "ended": str(load.ended(pipeline.looked_up)),
            "mostOrders": 2 * load.orders,
            "sql": statements,
            "settings": settings,
        }
        result = self._run("JoinAlone", shop, pipeline, request, java_options)
        if result["wrong"]:
            raise WrongRows(f"{result['wrong']} rows differ from the batch join")
        return result

    def _run(self, program, shop, pipeline, request, java_options):
        with tempfile.TemporaryDirectory(prefix="hudijoin-bench-") as folder:
            job = our_job.job(shop.source, pipeline, Path(folder, "lake"))._definition()
            described = gateway.call("bundle", define(job), credentials(job), "[]")["found"]
            # As a job's JVM would.
            archive = [class_archive.option(folder)]
            jvm, *options, path, _ = java.command(folder, *archive)
            command = [jvm, *java_options, *options, f"{path}{os.pathsep}{self._classes}"]
            printed = subprocess.check_output(
                [*command, f"io.hudijoin.bench.{program}", described, folder],
                input=json.dumps(request),
                text=True,
            )
        return json.loads(printed.splitlines()[-1])
