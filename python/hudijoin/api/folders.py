"""Folders on this machine, on HDFS and on S3."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from hudijoin.errors import Error

_SCHEMES = {"hdfs": "hdfs", "s3": "s3a", "s3a": "s3a"}


@dataclass(frozen=True)
class Url:
    """A place on HDFS or S3. It has those methods of a `Path` that hudijoin uses.

    Attributes:
        root: The scheme, and the name node or the bucket.
        path: As it is, with no percent-encoding.
    """

    root: str
    path: PurePosixPath

    def __str__(self) -> str:
        return f"{self.root}{self.path}"

    def __truediv__(self, name: str) -> Url:
        return Url(self.root, self.path / name)

    @property
    def name(self) -> str:
        return self.path.name

    def with_name(self, name: str) -> Url:
        return Url(self.root, self.path.with_name(name))

    def resolve(self) -> Url:
        return self


Folder = Path | Url
Location = str | os.PathLike[str] | Url


def folder(value: Location, argument: str) -> Folder:
    """Absolute and without links, so that two spellings of one folder are equal."""
    if isinstance(value, Url):
        return value
    text = os.fspath(value).removeprefix("file://")
    if match := re.fullmatch(r"(\w+)://([^/]*)(.*)", text, re.DOTALL):
        return _url(*match.groups(), argument=argument)
    # A Path has lost one of a URL's two slashes.
    if not text.strip() or re.match(r"(hdfs|s3a?):/", text):
        raise Error(
            f"{argument}={text!r} is not a folder.", "give a local path, or a URL as a string."
        )
    try:
        return Path(text).expanduser().resolve()
    except RuntimeError as unknown:
        raise Error(f"{argument}={text!r} leads nowhere: {unknown}", "give a full path.") from None


def local_path(value: Location, argument: str) -> Path:
    if isinstance(path := folder(value, argument), Url):
        raise Error(f"{argument} is not on this machine.", "give a local path.")
    return path


def _url(scheme: str, authority: str, path: str, *, argument: str) -> Url:
    # No message repeats the URL, which may hold a key.
    if scheme not in _SCHEMES:
        raise Error(
            f"{argument} is on {scheme}://, which hudijoin cannot reach.",
            "give a local path, or a URL that starts with hdfs:// or s3a://.",
        )
    host = r"([\w.-]+(:[0-9]+)?)?" if scheme == "hdfs" else r"[\w.-]+"
    if not re.fullmatch(host, authority) or re.search(r"[@:]", path):
        raise Error(
            f"{argument} has a login, a colon in its path, or no valid host or bucket.",
            'write it as "hdfs://namenode:8020/lake" or "s3a://bucket/lake". '
            "Keys go in the AWS_ variables or in core-site.xml.",
        )
    inside = PurePosixPath(os.path.normpath("/" + path.lstrip("/")))
    if not inside.name:
        raise Error(
            f"{argument} is the root of a file system or a bucket.",
            "give a folder in it, since the job's record lies beside the warehouse.",
        )
    return Url(f"{_SCHEMES[scheme]}://{authority}", inside)


def holds(outer: Folder, inner: Folder) -> bool:
    return f"{inner}/".startswith(f"{outer}/")
