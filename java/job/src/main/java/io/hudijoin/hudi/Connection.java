package io.hudijoin.hudi;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.JsonUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.hudi.table.HoodieJavaTable;

/** Hudi's objects for one table, for one thread. */
final class Connection {
  private final TableSpec spec;
  private final HoodieJavaEngineContext engine = new HoodieJavaEngineContext(storage());
  private final HoodieTableMetaClient meta;
  private HoodieWriteConfig config;

  Connection(TableSpec spec) {
    this.spec = spec;
    meta = meta(spec.path());
  }

  static HoodieTableMetaClient meta(String path) {
    return HoodieTableMetaClient.builder().setConf(storage()).setBasePath(path).build();
  }

  static HadoopStorageConfiguration storage() {
    Configuration hadoop = new Configuration(false);
    hadoop.set("fs.file.impl", LocalFiles.class.getName());
    // The cache is per process, and may hold Hadoop's own class.
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    hadoop.setInt("io.file.buffer.size", 65_536);
    return new HadoopStorageConfiguration(hadoop);
  }

  TableSpec spec() {
    return spec;
  }

  HoodieJavaEngineContext engine() {
    return engine;
  }

  HoodieTableMetaClient meta() {
    return meta;
  }

  HoodieWriteConfig config() {
    if (config == null) {
      config = config(HudiOptions.resolve(spec.options()));
    }
    return config;
  }

  HoodieWriteConfig config(Properties options) {
    return HoodieWriteConfig.newBuilder()
        .withEngineType(EngineType.JAVA)
        .withProperties(meta.getTableConfig().getProps())
        .withProperties(options)
        .withPath(spec.path())
        .forTable(spec.info().name())
        .withSchema(AvroRows.schema(spec.info().schema()).toString())
        .build();
  }

  HoodieActiveTimeline reload() {
    return meta.reloadActiveTimeline();
  }

  /** The file slices as of the last {@link #reload}. A planned compaction starts a slice too. */
  HoodieTableFileSystemView files() {
    return HoodieTableFileSystemView.fileListingBasedFileSystemView(
        engine, meta, meta.getActiveTimeline().filterCompletedAndCompactionInstants());
  }

  /** The completed writes among some instants. A compaction is none. */
  HoodieTimeline writes(HoodieTimeline instants) {
    return instants.filter(
        each -> each.isCompleted() && each.getAction().equals(meta.getCommitActionType()));
  }

  List<String> partitions() {
    return meta.getTableConfig().isTablePartitioned()
        ? FSUtils.getAllPartitionPaths(engine, meta, false)
        : List.of(Partitions.NONE);
  }

  /** {@code path} is within the table. */
  StoragePath file(String path) {
    return new StoragePath(meta.getBasePath() + "/" + path);
  }

  /** Before version 8, several writes can append to one log file. */
  boolean sharesLogFiles() {
    return meta.getTableType() == HoodieTableType.MERGE_ON_READ
        && meta.getTableConfig().getTableVersion().lesserThan(HoodieTableVersion.EIGHT);
  }

  HoodieJavaWriteClient<Object> client() {
    return new HoodieJavaWriteClient<>(engine, config());
  }

  HoodieJavaTable<Object> table() {
    return HoodieJavaTable.create(config(), engine, meta);
  }

  /** Write stats as JSON, the form in which they travel and lie in checkpoints. */
  static List<String> printStats(List<WriteStatus> statuses) {
    for (WriteStatus status : statuses) {
      if (status.hasErrors() || status.hasGlobalError()) {
        throw new IllegalStateException(
            "Hudi could not write " + status.getErrors(), status.getGlobalError());
      }
    }
    return statuses.stream().map(status -> JsonUtils.toString(status.getStat())).toList();
  }

  static List<HoodieWriteStat> parseStats(
      List<String> stats, Class<? extends HoodieWriteStat> type) {
    return stats.stream()
        .<HoodieWriteStat>map(
            json -> {
              try {
                return JsonUtils.getObjectMapper().readValue(json, type);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            })
        .toList();
  }
}
