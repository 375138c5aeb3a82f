"""Reads tables with Spark and Hudi's own bundle, in a process of its own."""

import json
import os
import subprocess
import sys
from decimal import Decimal

_BUNDLE = "org.apache.hudi:hudi-spark3.5-bundle_2.12:1.2.0"


def read(tables, folder):
    """The rows of each table, without Hudi's own columns."""
    # Here, since Spark's process runs this file outside its package.
    from support import maven

    (jar,) = maven.jars(_BUNDLE, alone=True)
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
