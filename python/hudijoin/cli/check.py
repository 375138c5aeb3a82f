"""The verb check."""

import json
from dataclasses import asdict

from hudijoin.api.job import Job
from hudijoin.cli.messages import grouped, say
from hudijoin.errors import Error


def check(job: Job, target: str | None, *, as_json: bool) -> None:
    result = job.check(target)
    say(*job.notices, label="Note: ")
    if as_json:
        print(json.dumps(asdict(result), ensure_ascii=False))
    else:
        for label, findings in (("Warning", result.warnings), ("Problem", result.problems)):
            for finding in grouped(map(str, findings)):
                print(f"{label}: {finding}\n")
        if result.ok:
            print(f"Job {job.name} can run.")
    if not result.ok:
        count = len(result.problems)
        raise Error(f"Job {job.name} has {count} problem{'s' if count > 1 else ''}.")
