"""The catalogs in which a job registers its tables."""

import re
from dataclasses import KW_ONLY, dataclass

from hudijoin.api import arguments
from hudijoin.errors import Error

_THRIFT = re.compile(r"thrift://(?:[\w.-]+|\[[0-9a-f:]+\]):(\d{1,5})", re.ASCII | re.IGNORECASE)
_LAST_PORT = 65_535


@dataclass(frozen=True)
class Hive:
    """A Hive metastore, reached by Thrift.

    >>> job = hj.Job("shop", warehouse="./lake", catalog=hj.Hive("thrift://127.0.0.1:9083"))

    Args:
        uri: Its address, or those of its servers with commas between them.
        database: Where the tables are registered. By default in the job's database.
    """

    uri: str
    _: KW_ONLY
    database: str | None = None

    def __post_init__(self) -> None:
        require_thrift(self.uri)
        _require_database(self.database)


@dataclass(frozen=True)
class Glue:
    """AWS Glue's catalog. The login is the one that AWS's own tools find where the job runs.

    >>> job = hj.Job("shop", warehouse="s3a://lake/hudi", catalog=hj.Glue("eu-west-1"))

    Args:
        region: By default that of the environment, as for S3.
        database: Where the tables are registered. By default in the job's database.
        catalog_id: The account whose catalog it is. By default that of the login.
        endpoint: A URL in place of the region's, such as that of a VPC endpoint.
    """

    region: str | None = None
    _: KW_ONLY
    database: str | None = None
    catalog_id: str | None = None
    endpoint: str | None = None

    def __post_init__(self) -> None:
        _require(self.region, "region", r"[a-z]+(-[a-z0-9]+)+", "eu-west-1")
        _require(self.catalog_id, "catalog_id", r"\d{12}(:[\w/-]+)?", "123456789012")
        url = r"https?://[\w.-]+(:\d{1,5})?/?"
        _require(self.endpoint, "endpoint", url, "https://glue.eu-west-1.amazonaws.com")
        _require_database(self.database)


def registration(catalog: Hive | Glue | None) -> dict[str, object] | None:
    """As Registration.java reads it."""
    match catalog:
        case None:
            return None
        case Hive(uri):
            return {"address": {"kind": "hive", "uri": uri}, "database": catalog.database}
        case Glue(region, catalog_id=catalog_id, endpoint=endpoint):
            address = {"region": region, "catalogId": catalog_id, "endpoint": endpoint}
            return {"address": {"kind": "glue", **address}, "database": catalog.database}
    raise Error(
        f"catalog= is a {type(catalog).__name__}, and no catalog.",
        'give hj.Hive("thrift://host:9083") or hj.Glue().',
    )


def require_thrift(uris: object) -> None:
    """The message leaves the text out, since a password may be in it."""
    found = [_THRIFT.fullmatch(uri) for uri in uris.split(",")] if isinstance(uris, str) else [None]
    if not all(uri and 0 < int(uri[1]) <= _LAST_PORT for uri in found):
        raise Error(
            "The metastore's address is not of the form thrift://host:port.",
            "give one such as thrift://metastore:9083, with no login or path, or several with "
            "commas between them.",
        )


def _require_database(name: str | None) -> None:
    if name is not None:
        arguments.folder_name(name, "database")


def _require(value: object, name: str, pattern: str, example: str) -> None:
    if value is not None and not (
        isinstance(value, str) and re.fullmatch(pattern, value, re.ASCII)
    ):
        raise Error(f"Glue's {name}= is unfit.", f'give text such as "{example}".')
