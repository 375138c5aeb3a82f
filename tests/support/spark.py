"""Reads tables with Spark and Hudi's own bundle, in a process of its own."""

import json
import os
import subprocess
import sys
from decimal import Decimal

from hudijoin.demo.install import cache

_BUNDLE = "hudi-spark3.5-bundle_2.12"
_VERSION = "1.2.0"


def read(tables, folder):
    """The rows of each table, without Hudi's own columns."""
    jar = cache() / f"{_BUNDLE}-{_VERSION}.jar"
    if not jar.exists():
        artifact = f"-Dartifact=org.apache.hudi:{_BUNDLE}:{_VERSION}"
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
        maven = ["mvn", "-B", "-q", goal, artifact, f"-DoutputDirectory={cache()}"]
        subprocess.run(maven, cwd=folder, check=True)
    result = folder / "spark.json"
    subprocess.run(
        [sys.executable, __file__, jar, result, *tables],
        cwd=folder,
        env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"},
        check=True,
    )
    rows = json.loads(result.read_text())
    return [[json.loads(row, parse_float=Decimal) for row in table] for table in rows]


def _main(jar, result, *tables):
    from pathlib import Path

    from pyspark.sql import SparkSession

    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.extraClassPath", jar)
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .config("spark.sql.jsonGenerator.ignoreNullFields", "false")
        .getOrCreate()
    )
    frames = [spark.read.format("hudi").load(table) for table in tables]
    own = [frame.drop(*(c for c in frame.columns if c.startswith("_hoodie_"))) for frame in frames]
    Path(result).write_text(json.dumps([frame.toJSON().collect() for frame in own]))


if __name__ == "__main__":
    _main(*sys.argv[1:])
