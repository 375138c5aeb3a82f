"""Puts the jars into a wheel, so that an installed hudijoin needs only a Java runtime."""

import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Jars(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        subprocess.run([sys.executable, "build_jars.py"], cwd=self.root, check=True)
