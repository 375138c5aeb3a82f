"""The verb compact."""

from hudijoin.api.job import Job
from hudijoin.cli.messages import say


def compact(job: Job, tables: list[str]) -> None:
    names = job.compact(tables)
    which = names[0] if len(names) == 1 else f"{len(names)} tables"
    say(f"Parquet is current in {which}." if names else "The job has no table that is compacted.")
