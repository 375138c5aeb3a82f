"""hudijoin's side of a pipeline, in a process of its own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import asdict

import psutil

import hudijoin as hj
from bench import terms
from bench.load import joined
from support.polling import until


def job(source, pipeline, lake):
    made = hj.Job(
        "bench",
        warehouse=lake,
        database="shop",
        commit_every=f"{pipeline.commit_seconds}s",
        parallelism=terms.PARALLELISM,
        options=terms.FLINK,
    )
    options = {"buckets": terms.BUCKETS, "compaction": pipeline.compaction}
    for table in pipeline.mirrors:
        made.write(source[table], table, **options)
    if pipeline.looked_up:
        read = made.read if pipeline.through_mirrors else source.__getitem__
        made.write(joined(read, pipeline.looked_up), "wide", **options)
    return made


@contextmanager
def running(shop, pipeline, folder, java_options):
    """Gives its JVM, and a check that it is well."""
    environment = os.environ | shop.environment | {"HUDIJOIN_JAVA_OPTIONS": " ".join(java_options)}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-m", __name__, json.dumps(asdict(pipeline)), folder / "lake"]
    with subprocess.Popen(command, env=environment) as python:

        def is_well():
            assert python.poll() is None, "hudijoin has failed"
            return True

        try:
            (jvm,) = until(lambda: is_well() and psutil.Process(python.pid).children(), "it starts")
            yield jvm, is_well
        finally:
            python.kill()
    jvm.wait()


if __name__ == "__main__":
    mysql = hj.MySQL(os.environ["SHOP_URL"], password=hj.env("SHOP_PASSWORD"))
    # Not wait_until_caught_up, which asks for more checkpoints than the peer gets.
    job(mysql, terms.Pipeline(**json.loads(sys.argv[1])), sys.argv[2]).submit().wait()
