"""hudijoin's side of a pipeline, in a process of its own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import asdict

import psutil

from bench import our_job
from bench.formats import HudiTable
from support.polling import until
from support.workloads import releases

Table = HudiTable


@contextmanager
def running(shop, pipeline, folder, java_options):
    """Gives its JVM, and a check that it is well."""
    environment = os.environ | shop.environment | {"HUDIJOIN_JAVA_OPTIONS": " ".join(java_options)}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    environment |= releases.environment(pipeline.commit) if pipeline.commit else {}
    command = [
        sys.executable,
        "-m",
        our_job.__name__,
        json.dumps(asdict(pipeline)),
        folder / "lake",
    ]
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
