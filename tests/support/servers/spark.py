"""Spark with Hudi's own bundle, in one process for each release of Hudi, which all tests share."""

import atexit
import functools
import json
import os
import subprocess
import sys
import tempfile
from decimal import Decimal

# Each release of Hudi, with the table versions that it reads.
RELEASES = {"0.15.0": (6,), "1.0.2": (6, 8), "1.2.0": (6, 8, 9)}
NEWEST = "1.2.0"

_ANSWER = "answer "


def read(tables, hudi=NEWEST, options=None, digits=3, metastore=None):
    """The rows of each table, without Hudi's own columns.

    `options` are those of Hudi's reader. A timestamp is printed with `digits` after its seconds.
    With the URI of a Hive `metastore`, it is another process, whose catalog that is.
    """
    spark = _process(hudi, metastore)
    return [_ask(spark, digits, load=str(table), options=options or {}) for table in tables]


def sql(statement, hudi=NEWEST, digits=3, metastore=None):
    """Likewise the rows that a statement gives."""
    return _ask(_process(hudi, metastore), digits, sql=statement)


def _ask(spark, digits, **request):
    request["json"] = {"timestampFormat": f"yyyy-MM-dd'T'HH:mm:ss.{'S' * digits}XXX"}
    print(json.dumps(request), file=spark.stdin, flush=True)
    line = next(line for line in spark.stdout if line.startswith(_ANSWER))
    answer = json.loads(line.removeprefix(_ANSWER))
    assert "error" not in answer, answer["error"]
    return [json.loads(row, parse_float=Decimal) for row in answer["rows"]]


@functools.cache
def _process(hudi, metastore):
    # Here, since Spark's process runs this file outside its package.
    from support.servers import maven

    (jar,) = maven.jars(f"org.apache.hudi:hudi-spark3.5-bundle_2.12:{hudi}", alone=True)
    folder = tempfile.TemporaryDirectory(prefix="hudijoin-spark-")
    spark = subprocess.Popen(
        [sys.executable, __file__, jar, *filter(None, [metastore])],
        cwd=folder.name,
        env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    atexit.register(folder.cleanup)
    atexit.register(spark.communicate)
    return spark


def _serve(jar, metastore=None):
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import struct, to_json

    settings = {
        "spark.driver.extraClassPath": jar,
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.sql.extensions": "org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.hudi.catalog.HoodieCatalog",
        "spark.sql.jsonGenerator.ignoreNullFields": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.datetime.java8API.enabled": "true",
        # Spark otherwise refuses old dates in a file that it did not write itself.
        "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
        # It would listen on every interface.
        "spark.hoodie.embed.timeline.server": "false",
    }
    if metastore:
        settings["spark.sql.catalogImplementation"] = "hive"
        settings["spark.hadoop.hive.metastore.uris"] = metastore
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    for request in map(json.loads, sys.stdin):
        try:
            if "load" in request:
                frame = spark.read.load(request["load"], "hudi", **request["options"])
            else:
                frame = spark.sql(request["sql"])
            own = frame.drop(*(name for name in frame.columns if name.startswith("_hoodie_")))
            printed = own.select(to_json(struct("*"), request["json"]))
            answer = {"rows": [row for (row,) in printed.collect()] if own.columns else []}
        except (PySparkException, Py4JError) as error:
            answer = {"error": str(error)[:3000]}
        print(f"\n{_ANSWER}{json.dumps(answer)}", flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
