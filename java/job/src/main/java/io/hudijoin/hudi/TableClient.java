package io.hudijoin.hudi;

import io.hudijoin.hudi.rows.AvroRows;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.write.WriteToken;
import io.hudijoin.storage.Hadoop;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.JsonUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.hudi.table.HoodieJavaTable;
import org.apache.parquet.avro.AvroWriteSupport;

/** Hudi's objects for one table, for one thread. */
public final class TableClient {
  private final TableSpec spec;
  private final HoodieJavaEngineContext engine = new HoodieJavaEngineContext(storage());
  private final HoodieTableMetaClient meta;
  private HoodieWriteConfig config;

  public TableClient(TableSpec spec) {
    this.spec = spec;
    meta = meta(spec.path());
  }

  public static HoodieTableMetaClient meta(String path) {
    return HoodieTableMetaClient.builder().setConf(storage()).setBasePath(path).build();
  }

  static HadoopStorageConfiguration storage() {
    HadoopStorageConfiguration storage = new HadoopStorageConfiguration(Hadoop.fenced());
    // The old form of Parquet's lists cannot hold a NULL.
    storage.set(AvroWriteSupport.WRITE_OLD_LIST_STRUCTURE, "false");
    return storage;
  }

  public TableSpec spec() {
    return spec;
  }

  public HoodieJavaEngineContext engine() {
    return engine;
  }

  public HoodieTableMetaClient meta() {
    return meta;
  }

  public HoodieWriteConfig config() {
    if (config == null) {
      config = config(HudiOptions.resolve(spec.options()));
    }
    return config;
  }

  public HoodieWriteConfig config(Properties options) {
    return HoodieWriteConfig.newBuilder()
        .withEngineType(EngineType.JAVA)
        .withProperties(meta.getTableConfig().getProps())
        .withProperties(options)
        .withWriteTableVersion(TableVersion.of(meta))
        .withPath(spec.path())
        .forTable(spec.name())
        .withSchema(AvroRows.schema(spec.info().stored().schema()).toString())
        .build();
  }

  public HoodieActiveTimeline reload() {
    return meta.reloadActiveTimeline();
  }

  /** The file slices as of the last {@link #reload}. A planned compaction starts a slice too. */
  public HoodieTableFileSystemView files() {
    return files(Timeline.END);
  }

  /** Likewise, but with the file groups that have been replaced since a write. */
  public HoodieTableFileSystemView files(String write) {
    return HoodieTableFileSystemView.fileListingBasedFileSystemView(
        engine,
        meta,
        meta.getActiveTimeline()
            .filterCompletedAndCompactionInstants()
            .filter(each -> !replaces(each) || each.requestedTime().compareTo(write) <= 0));
  }

  /** The newest slice of each file group, with the log files of a compaction that is planned. */
  public List<FileSlice> latestSlices() {
    try (HoodieTableFileSystemView files = files()) {
      return partitions().stream()
          .flatMap(partition -> files.getLatestMergedFileSlicesBeforeOrOn(partition, Timeline.END))
          .toList();
    }
  }

  /** Lists the timeline again, for its completed writes. */
  public HoodieTimeline reloadWrites() {
    return writes(reload());
  }

  /** The completed writes among some instants, since the type last changed. No compaction is. */
  public HoodieTimeline writes(HoodieTimeline instants) {
    return instants.filter(each -> each.isCompleted() && isWrite(each));
  }

  private boolean isWrite(HoodieInstant instant) {
    return instant.getAction().equals(writeAction()) || replaces(instant);
  }

  /** By the table's details, since its properties lag behind while its type changes. */
  String writeAction() {
    return spec.info().layout().copyOnWrite()
        ? HoodieTimeline.COMMIT_ACTION
        : HoodieTimeline.DELTA_COMMIT_ACTION;
  }

  public static boolean replaces(HoodieInstant instant) {
    return instant.getAction().equals(HoodieTimeline.REPLACE_COMMIT_ACTION);
  }

  public List<String> partitions() {
    boolean partitioned =
        spec.info().foreign()
            ? meta.getTableConfig().isTablePartitioned()
            : spec.info().layout().partitioned();
    return partitioned
        ? FSUtils.getAllPartitionPaths(engine, meta, false).stream()
            .filter(partition -> spec.info().foreign() || !partition.equals(Partitions.NONE))
            .toList()
        : List.of(Partitions.NONE);
  }

  /** {@code path} is within the table. */
  public StoragePath file(String path) {
    return new StoragePath(meta.getBasePath() + "/" + path);
  }

  /** Empty if it is not there. {@code path} is within the table. */
  public Optional<StoragePathInfo> find(String path) throws IOException {
    try {
      return Optional.of(meta.getStorage().getPathInfo(file(path)));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  /** Whether a file is there, with the size that it was written with. */
  public boolean isIntact(HoodieWriteStat file) {
    return Uncheck.apply(this::find, file.getPath())
        .filter(found -> found.getLength() == file.getFileSizeInBytes())
        .isPresent();
  }

  /** Before version 8, another tool's writes can append to one log file. */
  public boolean sharesLogFiles() {
    return spec.info().foreign()
        && meta.getTableType() == HoodieTableType.MERGE_ON_READ
        && isBeforeVersion8();
  }

  /**
   * If so, a log file is named after its base file and not its write, readers order instants by
   * their requested times, and the timeline has no others.
   */
  public boolean isBeforeVersion8() {
    return meta.getTableConfig().getTableVersion().lesserThan(HoodieTableVersion.EIGHT);
  }

  /** Before version 8 Hudi gives a file's age in the local zone, which our times need not match. */
  public String completion(HoodieInstant instant) {
    return isBeforeVersion8() && !spec.info().foreign()
        ? instant.requestedTime()
        : instant.getCompletionTime();
  }

  /** The requested time of the write that has begun a log file. */
  public String writeOf(HoodieLogFile log) {
    return hasWriteTokens() ? WriteToken.instant(log.getLogWriteToken()) : log.getDeltaCommitTime();
  }

  /** Those that are committed, in the order of their merging. */
  public List<HoodieLogFile> logFiles(FileSlice slice) {
    Stream<HoodieLogFile> logs = slice.getLogFiles().filter(log -> !log.isCDC());
    if (hasWriteTokens()) {
      HoodieTimeline done = meta.getActiveTimeline().getCommitsTimeline().filterCompletedInstants();
      logs = logs.filter(log -> done.containsOrBeforeTimelineStarts(writeOf(log)));
    }
    return logs.sorted(HoodieLogFile.getLogFileComparator()).toList();
  }

  private boolean hasWriteTokens() {
    return isBeforeVersion8() && !spec.info().foreign();
  }

  /** With the log files that were written up to a requested time. */
  public Slice slice(FileSlice slice, String upTo) {
    String folder = slice.getPartitionPath().isEmpty() ? "" : slice.getPartitionPath() + "/";
    return new Slice(
        slice.getPartitionPath(),
        slice.getFileId(),
        slice.getBaseFile().map(base -> folder + base.getFileName()).orElse(null),
        logFiles(slice).stream()
            .filter(log -> writeOf(log).compareTo(upTo) <= 0)
            .map(log -> folder + log.getFileName())
            .toList());
  }

  /** The requested time of the last write that was complete at the last {@link #reload}, or "". */
  public String lastWrite() {
    return writes(meta.getActiveTimeline())
        .lastInstant()
        .map(HoodieInstant::requestedTime)
        .orElse("");
  }

  public HoodieJavaWriteClient<Object> client() {
    return new HoodieJavaWriteClient<>(engine, config());
  }

  public HoodieJavaTable<Object> table() {
    return HoodieJavaTable.create(config(), engine, meta);
  }

  /** Write stats as JSON, the form in which they travel and lie in checkpoints. */
  public static List<String> printStats(List<WriteStatus> statuses) {
    for (WriteStatus status : statuses) {
      if (status.hasErrors() || status.hasGlobalError()) {
        throw new IllegalStateException(
            "Hudi could not write " + status.getErrors(), status.getGlobalError());
      }
    }
    return statuses.stream().map(status -> JsonUtils.toString(status.getStat())).toList();
  }

  public static List<HoodieWriteStat> parseStats(List<String> stats) {
    return stats.stream().map(FunctionUtils.uncheckedFunction(TableClient::parseStat)).toList();
  }

  private static HoodieWriteStat parseStat(String json) throws IOException {
    var mapper = JsonUtils.getObjectMapper();
    var tree = mapper.readTree(json);
    return Slice.isBase(tree.get("path").asText())
        ? mapper.treeToValue(tree, HoodieWriteStat.class)
        : mapper.treeToValue(tree, HoodieDeltaWriteStat.class);
  }
}
