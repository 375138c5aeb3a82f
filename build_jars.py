"""Builds python/hudijoin/jars with Maven. A module whose sources are unchanged is not rebuilt."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
JARS = ROOT / "python/hudijoin/jars"


def build(module: str, sources: list[Path]) -> bool:
    """Returns whether the module had to be built."""
    digest = hashlib.sha256()
    for source in sources:
        digest.update(source.relative_to(ROOT).as_posix().encode() + source.read_bytes())
    stamp = ROOT / module / "target/sources.sha256"
    if stamp.exists() and stamp.read_text() == digest.hexdigest():
        return False
    maven = shutil.which("mvn")
    if maven is None:
        sys.exit("Building hudijoin needs Maven and a JDK 17. Install them, or install a wheel.")
    print(f"Building {module} with Maven", file=sys.stderr)
    shutil.rmtree(stamp.parent / "jars", ignore_errors=True)
    command = [maven, "-B", "-q", "-pl", module, "package", "-Dmaven.test.skip"]
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode != 0:
        sys.exit(f"Maven could not build {module}.")
    stamp.write_text(digest.hexdigest())
    return True


def main() -> None:
    poms = [ROOT / "pom.xml", ROOT / "java/libraries/pom.xml"]
    job = sorted(path for path in (ROOT / "java/job/src/main").rglob("*") if path.is_file())
    build("java/libraries", poms)
    s3 = build("java/s3", [poms[0], ROOT / "java/s3/pom.xml"])
    poms.append(ROOT / "java/hive/pom.xml")
    build("java/hive", [poms[0], poms[-1]])
    if build("java/job", [*poms, ROOT / "java/job/pom.xml", *job]) or s3 or not JARS.exists():
        shutil.rmtree(JARS, ignore_errors=True)
        shutil.copytree(ROOT / "java/job/target/jars", JARS)
        for module in ("libraries", "s3", "hive"):
            shutil.copy(ROOT / f"java/{module}/target/hudijoin-{module}.jar", JARS)


if __name__ == "__main__":
    main()
