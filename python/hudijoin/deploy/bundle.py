"""Writes what a cluster needs to run a job without Python."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from hudijoin.api.definition import Definition
from hudijoin.api.description import describe
from hudijoin.api.secret import Env
from hudijoin.deploy import launch
from hudijoin.deploy import manifests as deployments
from hudijoin.errors import Error
from hudijoin.preflight.survey import Server
from hudijoin.results import check

# The names of Kafka's client properties whose values are, or can hold, a secret.
_SECRET = re.compile(r"password|passphrase|secret|token|jaas|credential|user\.info|\.key$")


@dataclass(frozen=True)
class Bundle:
    """What `Job.bundle` returns.

    Attributes:
        path: Its folder.
        variables: The secret that the job manager must find in each environment variable.
        notices: What the job's author should know.
    """

    path: str
    variables: dict[str, str]
    notices: list[str]


def bundle(job: Definition, folder: Path) -> Bundle:
    if folder.exists() and not _is_free(folder):
        raise Error(f"{folder} is there, and is not a bundle.", "give a new or an empty folder.")
    servers = check.admit(job, launch.launch(job, rebuild=False))
    secrets = _References()
    files = {"secrets.json": secrets.template(job, servers), "job.json": describe(job, servers)}
    files |= deployments.files(job, list(secrets.variables))
    try:
        shutil.rmtree(folder / "jars", ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        (folder / "yarn.sh").chmod(0o755)
        (folder / "jars").mkdir()
        for jar in launch.jars(job):
            shutil.copy(jar, folder / "jars")
    except OSError as error:
        raise Error(
            f"The bundle cannot be written: {error}", "check the permissions and the free space."
        ) from None
    return Bundle(str(folder), secrets.variables, launch.local_notices(job))


def _is_free(folder: Path) -> bool:
    earlier = all((folder / name).is_file() for name in ("job.json", "secrets.json"))
    return folder.is_dir() and (earlier or not any(folder.iterdir()))


class _References:
    """Puts a reference in the place of each secret. Secrets.java fills them in."""

    def __init__(self) -> None:
        self.variables: dict[str, str] = {}

    def template(self, job: Definition, servers: list[Server]) -> str:
        passwords = {
            each.id: self._refer(each.login.password, each.id, "password", f"MySQL at {each.login}")
            for each in servers
        }
        topics = {
            login: topic.client_properties(
                {
                    name: self._refer(value, login, name, f"the topic {topic.topic}")
                    for name, value in topic.given_properties().items()
                }
            )
            for topic, login in job.topics().items()
        }
        return json.dumps({"passwords": passwords, "topics": topics}, indent=2)

    def _refer(self, value: object, owner: str, name: str, of: str) -> object:
        if isinstance(value, Env):
            variable = value.name
        elif value != "" and _SECRET.search(name):
            variable = re.sub(r"\W", "_", f"HUDIJOIN_{owner}_{name}").upper()
        else:
            return value
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", variable):
            raise Error(
                f"A cluster cannot be given an environment variable named {variable!r}.",
                "use letters, digits and underscores.",
            )
        self.variables[variable] = f"the {name} of {of}"
        return f"${{env:{variable}}}"
