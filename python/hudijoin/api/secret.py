"""References to secrets, which are read only when a job starts."""

import os
from dataclasses import dataclass

from hudijoin.errors import Error


@dataclass(frozen=True)
class Env:
    """The name of an environment variable that holds a secret."""

    name: str

    def reveal(self) -> str:
        if self.name not in os.environ:
            raise Error(
                f"The environment variable {self.name} is not set.",
                f"export {self.name} with the password, then try again.",
            )
        return os.environ[self.name]


def env(name: str) -> Env:
    """Refers to a secret in the environment.

    >>> shop = hj.MySQL("mysql://cdc@127.0.0.1/shop", password=hj.env("SHOP_PASSWORD"))
    """
    return Env(name)
