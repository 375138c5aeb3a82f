"""hudijoin's job. It uses only the public names, so that any release can run it."""

import json
import os
import sys

import hudijoin as hj
from bench import terms
from bench.load import joined


def job(source, pipeline, lake):
    made = hj.Job(
        "bench",
        warehouse=lake,
        database="shop",
        commit_every=f"{pipeline.commit_seconds}s",
        parallelism=terms.PARALLELISM,
        options=terms.FLINK,
    )
    options = {"buckets": terms.BUCKETS, "compaction": pipeline.compaction}
    for table in pipeline.mirrors:
        made.write(source[table], table, **options)
    if pipeline.looked_up:
        read = made.read if pipeline.through_mirrors else source.__getitem__
        made.write(joined(read, pipeline.looked_up), "wide", **options)
    return made


if __name__ == "__main__":
    mysql = hj.MySQL(os.environ["SHOP_URL"], password=hj.env("SHOP_PASSWORD"))
    # Not wait_until_caught_up, which asks for more checkpoints than the peer gets.
    job(mysql, terms.Pipeline(**json.loads(sys.argv[1])), sys.argv[2]).submit().wait()
