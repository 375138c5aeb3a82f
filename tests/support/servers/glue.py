"""Glue's API, served by moto on loopback."""

import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import boto3

from support.polling import until
from support.ports import free_port, listens
from support.processes import running

REGION = "eu-west-1"
SECRET = "glue-s3cret"
_KEY = "hudijoin-test"


@dataclass(frozen=True)
class Glue:
    endpoint: str

    @property
    def environment(self):
        """All that a client needs, so that it asks nothing else for a login."""
        return {
            "AWS_ENDPOINT_URL_GLUE": self.endpoint,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_ACCESS_KEY_ID": _KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def client(self):
        login = {"aws_access_key_id": _KEY, "aws_secret_access_key": SECRET}
        return boto3.client("glue", REGION, endpoint_url=self.endpoint, **login)


@contextmanager
def glue():
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    with (
        tempfile.TemporaryDirectory(prefix="hudijoin-glue-") as folder,
        running(command, Path(folder, "moto.log")),
    ):
        until(lambda: listens(port), "moto starts")
        yield Glue(f"http://127.0.0.1:{port}")
