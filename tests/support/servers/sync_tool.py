"""Hudi's own HiveSyncTool and Hive's own client, in a JVM beside a metastore."""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager

from py4j.java_gateway import GatewayParameters, JavaGateway, launch_gateway

from hudijoin.gateway import java
from support.command import SHORT_LIVED
from support.servers import maven
from support.servers.metastore import JARS

_BUNDLE = "org.apache.hudi:hudi-spark3.5-bundle_2.12:1.2.0"
_SYNC = "hoodie.datasource.hive_sync."

# Times, and the release of Hudi.
_PASSING = [
    "createTime",
    "last_commit_time_sync",
    "last_commit_completion_time_sync",
    "transient_lastDdlTime",
    "hudi_writer_version",
]
# What the metastore has counted in the folder at some moment.
_COUNTED = ("numFiles", "totalSize")


@contextmanager
def sync_tool(uri):
    with tempfile.TemporaryDirectory(prefix="hudijoin-sync-") as folder:
        port, process = launch_gateway(
            classpath=os.pathsep.join(map(str, [*maven.jars(_BUNDLE, alone=True), JARS / "*"])),
            javaopts=["-Xmx512m", *SHORT_LIVED, "-XX:+UseSerialGC"],
            java_path=java.find(),
            die_on_exit=True,
            redirect_stderr=subprocess.DEVNULL,
            cwd=folder,
            return_proc=True,
        )
        gateway = JavaGateway(gateway_parameters=GatewayParameters(port=port, auto_convert=True))
        try:
            yield SyncTool(gateway.jvm, uri)
        finally:
            gateway.close()
            process.kill()
            process.wait()


class SyncTool:
    """`client` is a HiveMetaStoreClient."""

    def __init__(self, jvm, uri):
        self.uri = uri
        self._jvm = jvm
        self._settings = jvm.org.apache.hadoop.hive.conf.HiveConf()
        self._settings.set("hive.metastore.uris", uri)
        self.client = jvm.org.apache.hadoop.hive.metastore.HiveMetaStoreClient(self._settings)

    def register(self, path, database, table, partition_by=(), **options):
        """With the defaults that the tool has under Spark and Flink."""
        options = {
            "mode": "hms",
            "metastore.uris": self.uri,
            "database": database,
            "table": table,
            "partition_fields": ",".join(partition_by),
            "partition_extractor_class": "org.apache.hudi.hive.MultiPartKeysValueExtractor",
            "support_timestamp": "true",
        } | options
        properties = self._jvm.java.util.Properties()
        properties.setProperty("hoodie.datasource.meta.sync.base.path", f"file://{path}")
        for key, value in options.items():
            properties.setProperty(_SYNC + key, value)
        self._jvm.org.apache.hudi.hive.HiveSyncTool(properties, self._settings).syncHoodieTable()

    def entries(self, database):
        """By name, all that the metastore has of each table and its partitions, times aside."""
        return {name: self.entry(database, name) for name in self.client.getAllTables(database)}

    def entry(self, database, name):
        partitions = map(self._plain, self.client.listPartitionsByFilter(database, name, "", -1))
        by_values = {tuple(each["values"]): each for each in partitions}
        return self._plain(self.client.getTable(database, name)) | {"partitions": by_values}

    def _plain(self, struct):
        thrift = self._jvm.org.apache.thrift
        text = thrift.TSerializer(thrift.protocol.TSimpleJSONProtocol.Factory()).toString(struct)
        found = json.loads(text)
        del found["dbName"]
        for fields in (found, found["parameters"]):
            fields.update({key: "some" for key in _PASSING if key in fields})
        found["parameters"] = {k: v for k, v in found["parameters"].items() if k not in _COUNTED}
        return found
