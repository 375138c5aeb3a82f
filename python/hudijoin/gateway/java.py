"""Finds Java and the jars, and builds the JVM's command line."""

import os
import shlex
import shutil
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from hudijoin.errors import Error
from hudijoin.gateway import cache

NEEDED = "Java 17 or 21"

# The jars are built against it, and use classes that Flink changes between releases.
_FLINK = "2.2.1"

_JARS = Path(__file__).parents[1] / "jars"
_FLINK_JARS = ("flink-dist-", "flink-table-", "flink-cep-", "flink-csv-", "flink-json-", "log4j-")

TUNING = (
    "-XX:+UseParallelGC",
    # Java 11's limits. With later ones the compiler takes a quarter of a first load's CPU time.
    "-XX:MaxInlineLevel=9",
    "-XX:InlineSmallCode=1000",
    # Ten times the usual. Code that runs for each row still gets there at once, while that of the
    # start and of checkpoints would keep a core compiling.
    "-XX:Tier4InvocationThreshold=50000",
    "-XX:Tier4MinInvocationThreshold=6000",
    "-XX:Tier4CompileThreshold=150000",
    "-XX:Tier4BackEdgeThreshold=400000",
    # Spares a start three full collections.
    "-XX:MetaspaceSize=256m",
    *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),
)

# Flink and Hudi reach into these packages by reflection.
_OPENED = (
    "java.io java.lang java.lang.reflect java.net java.nio java.text java.time java.util "
    "java.util.concurrent java.util.concurrent.atomic java.util.concurrent.locks sun.nio.ch"
)

OPTIONS = (
    *TUNING,
    # Hudi's timeline and MySQL's DATETIME both pass through the JVM's calendar.
    "-Duser.timezone=UTC",
    "-Dfile.encoding=UTF-8",
    # Hudi's size estimator would try to attach to its own JVM.
    "-Djol.skipHotspotSAAttach=true",
    "-Djol.skipDynamicAttach=true",
    # Flink's RPC has two threads that would each wake 100 times a second.
    "-Dpekko.scheduler.tick-duration=50ms",
    # And the JVM has one that would wake 20 times.
    "-XX:PerfDataSamplingInterval=1000",
    "-XX:+ExitOnOutOfMemoryError",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED.split()),
)


def require_flink() -> None:
    """Installing PyFlink replaces the package, and another version would fail in mid-run."""
    found = metadata.version("apache-flink-libraries")
    if found != _FLINK:
        raise Error(
            f"Flink {found} is installed, and hudijoin's jars need {_FLINK}.",
            f"run pip install apache-flink-libraries=={_FLINK}, or give hudijoin its own venv.",
        )


def find() -> str:
    """The java program: HUDIJOIN_JAVA, else the one in JAVA_HOME, else the one on PATH."""
    if explicit := os.environ.get("HUDIJOIN_JAVA"):
        program, where = explicit, f"at HUDIJOIN_JAVA ({explicit})"
    elif home := os.environ.get("JAVA_HOME"):
        program, where = str(Path(home, "bin", "java")), f"in JAVA_HOME ({home})"
    else:
        program, where = "java", "on PATH"
    found = shutil.which(program)
    if found is None:
        raise Error(
            f"There is no java program {where}. hudijoin runs Flink, which needs {NEEDED}.",
            "install one (apt install openjdk-17-jre-headless), or point JAVA_HOME at one.",
        )
    return found


def jars() -> list[Path]:
    """All that a Flink cluster lacks, with the job's own first."""
    found = sorted(_JARS.glob("*.jar"), key=lambda jar: (jar.name != "hudijoin.jar", jar))
    if not found:
        raise Error(f"hudijoin's jars are missing from {_JARS}.", "install hudijoin again.")
    return found


def class_path() -> list[Path]:
    lib = Path(str(metadata.distribution("apache-flink-libraries").locate_file("pyflink/lib")))
    # Flink's go first, since Flink CDC carries older copies of some of its classes.
    found = [*sorted(jar for jar in lib.glob("*.jar") if jar.name.startswith(_FLINK_JARS)), *jars()]
    # Here the archive of classes can hold it. Flink would otherwise unpack it at each start.
    with suppress(OSError):
        found.append(cache.unpacked(lib / f"flink-dist-{_FLINK}.jar", "flink-rpc-akka.jar"))
    return found


def command(scratch: str, *options: str) -> list[str]:
    hadoop = [folder] if (folder := os.environ.get("HADOOP_CONF_DIR")) else []
    return [
        find(),
        *OPTIONS,
        *options,
        f"-Djava.io.tmpdir={scratch}",
        *shlex.split(os.environ.get("HUDIJOIN_JAVA_OPTIONS", "")),
        "-cp",
        os.pathsep.join(map(str, [*class_path(), *hadoop])),
        "io.hudijoin.gateway.Main",
    ]
