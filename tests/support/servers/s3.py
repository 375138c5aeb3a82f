"""A real S3-compatible server, SeaweedFS from conda-forge, with one empty bucket."""

import json
import secrets
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow
import pytest
from pyarrow.fs import S3FileSystem

import hudi
from hudijoin.demo import install
from support.polling import until
from support.ports import free_port
from support.processes import running

BUCKET = "lake"
_KEY = "hudijoin-test"


@dataclass(frozen=True)
class S3:
    endpoint: str
    secret: str

    @property
    def environment(self):
        """All that a client needs, so that it asks nothing else for a login."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": _KEY,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def files(self):
        return S3FileSystem(
            access_key=_KEY,
            secret_key=self.secret,
            region="us-east-1",
            endpoint_override=self.endpoint,
            allow_bucket_creation=True,
        )

    def rows(self, table):
        """Read by hudi-rs straight from the server, without hudijoin."""
        options = {name.lower(): value for name, value in self.environment.items()}
        del options["aws_ec2_metadata_disabled"]
        opened = hudi.HudiTable(f"s3://{BUCKET}/{table}", options | {"aws_allow_http": "true"})
        batches = opened.read()
        return pyarrow.Table.from_batches(batches).to_pylist() if batches else []


@contextmanager
def s3():
    weed = install.package("seaweedfs-4.18", "seaweedfs==4.18") / "bin/weed"
    with (
        tempfile.TemporaryDirectory(prefix="hudijoin-s3-") as name,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        folder, port = Path(name), free_port()
        server = S3(f"http://127.0.0.1:{port}", secrets.token_hex(16))
        login = {"accessKey": _KEY, "secretKey": server.secret}
        identity = {"name": "test", "credentials": [login], "actions": ["Admin", "Read", "Write"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        flags = {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": folder,
            "master.peers": "none",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": "100MiB",
            "s3": "true",
            "s3.config": folder / "s3.json",
            "s3.port": port,
            "s3.port.grpc": free_port(),
            "s3.port.iceberg": 0,
            **{f"{part}.localSocket": folder / f"{part}.socket" for part in ("filer", "s3")},
            **{
                f"{part}.port{kind}": free_port()
                for part in ("master", "volume", "filer")
                for kind in ("", ".grpc")
            },
        }
        command = [weed, "server", *(f"-{name}={value}" for name, value in flags.items())]
        with running(command, folder / "weed.log", cwd=folder):
            until(lambda: _makes_the_bucket(server), "SeaweedFS starts")
            yield server


def _makes_the_bucket(server):
    try:
        server.files().create_dir(BUCKET)
    except OSError:
        return False
    return True
