"""The verb bundle."""

import dataclasses
import json
from pathlib import Path

from hudijoin.api.job import Job
from hudijoin.cli.messages import say


def bundle(job: Job, to: Path | None, *, as_json: bool) -> None:
    made = job.bundle(to or f"{job.name}-bundle")
    if as_json:
        print(json.dumps(dataclasses.asdict(made)))
        return
    print(f"The bundle is in {made.path}.")
    for variable, secret in made.variables.items():
        print(f"Give the job manager {secret} in {variable}.")
    say(*made.notices, label="Note: ")
