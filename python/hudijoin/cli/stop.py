"""The verb stop."""

import sys

from hudijoin.api.job import Job


def stop(job: Job, timeout: str) -> None:
    print("Saved and stopped." if job.stop(timeout) else "The job is not running.", file=sys.stderr)
