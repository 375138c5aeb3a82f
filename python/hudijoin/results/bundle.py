"""What `Job.bundle` has written."""

from dataclasses import dataclass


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
