"""Writes the folder that a cluster needs to run a job without Python."""

import shutil
from pathlib import Path

from hudijoin.errors import Error


def require_free(folder: Path) -> None:
    """It may be missing, empty or an earlier bundle."""
    earlier = all((folder / name).is_file() for name in ("job.json", "secrets.json"))
    if folder.exists() and not (folder.is_dir() and (earlier or not any(folder.iterdir()))):
        raise Error(f"{folder} is there, and is not a bundle.", "give a new or an empty folder.")


def write(folder: Path, files: dict[str, str], jars: list[str]) -> None:
    try:
        shutil.rmtree(folder / "jars", ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        (folder / "yarn.sh").chmod(0o755)
        (folder / "jars").mkdir()
        for jar in jars:
            shutil.copy(jar, folder / "jars")
    except OSError as error:
        raise Error(
            f"The bundle cannot be written: {error}", "check the permissions and the free space."
        ) from None
