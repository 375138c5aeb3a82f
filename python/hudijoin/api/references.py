"""A bundle's secrets.json, which names environment variables and holds no secret."""

import json
import re

from hudijoin.api.definition import Definition
from hudijoin.api.kafka import Kafka
from hudijoin.api.secret import Env
from hudijoin.errors import Error

# The names of Kafka's client properties whose values are, or can hold, a secret.
_SECRET = re.compile(r"password|passphrase|secret|token|jaas|credential|user\.info|\.key$")


class References:
    """Puts a reference in the place of each secret. Secrets.java fills them in."""

    def __init__(self) -> None:
        self.variables: dict[str, str] = {}

    def template(self, job: Definition) -> str:
        passwords = {
            owner: self._refer(login.password, owner, "password", f"MySQL at {login}")
            for login, owner in job.logins().items()
        }
        topics = {owner: self._properties(topic, owner) for topic, owner in job.topics().items()}
        return json.dumps({"passwords": passwords, "topics": topics}, indent=2)

    def _properties(self, topic: Kafka, owner: str) -> dict[str, str]:
        of = f"the topic {topic.topic}"
        return topic.properties(lambda name, value: self._refer(value, owner, name, of))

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
