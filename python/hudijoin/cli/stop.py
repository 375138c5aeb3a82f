"""The verb stop."""

from hudijoin.api.job import Job
from hudijoin.cli.messages import say


def stop(job: Job, timeout: str) -> None:
    say("Saved and stopped." if job.stop(timeout) else "The job is not running.")
