package io.hudijoin.hudi.write;

import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.avro.model.HoodieCompactionOperation;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.transaction.TransactionManager;
import org.apache.hudi.common.model.CompactionOperation;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.CompactionUtils;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.table.HoodieJavaTable;
import org.apache.hudi.table.action.compact.CompactHelpers;
import org.apache.hudi.table.action.compact.strategy.CompactionStrategy;
import org.apache.hudi.table.marker.WriteMarkersFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps of a compaction, each of which can run in a task of its own. Not thread-safe. */
public final class Compactions {
  private static final Logger LOG = LoggerFactory.getLogger(Compactions.class);

  private final TableClient connection;
  private final HoodieTableMetaClient meta;
  private final String name;

  public Compactions(TableSpec spec) {
    connection = new TableClient(spec);
    meta = connection.meta();
    name = spec.name();
  }

  /** The instant of the compaction that is planned and not complete. There is at most one. */
  public Optional<String> pending() {
    return pendingInstant().map(HoodieInstant::requestedTime);
  }

  /**
   * Whether the writers must compact, since no plan may be pending. See {@link
   * Timeline#openCompaction}.
   */
  public boolean areForWriters() {
    return connection.isBeforeVersion8();
  }

  /** Plans one for some file groups, if any has a log file. Must not run during a commit. */
  public Optional<String> plan(List<Slice> groups) {
    if (groups.isEmpty()) {
      return Optional.empty();
    }
    Set<String> wanted = groups.stream().map(Slice::group).collect(Collectors.toSet());
    connection.reload();
    HoodieWriteConfig config = connection.config();
    CompactionStrategy strategy = config.getCompactionStrategy();
    List<HoodieCompactionOperation> operations =
        connection.latestSlices().stream()
            .filter(FileSlice::hasLogFiles)
            .filter(slice -> wanted.contains(connection.slice(slice, "").group()))
            .map(
                slice ->
                    new CompactionOperation(
                        slice.getBaseFile(),
                        slice.getPartitionPath(),
                        connection.logFiles(slice),
                        strategy.captureMetrics(config, slice)))
            .map(CompactionUtils::buildHoodieCompactionOperation)
            .toList();
    if (operations.isEmpty()) {
      return Optional.empty();
    }
    String time = meta.createNewInstantTime(false);
    meta.getActiveTimeline()
        .saveToCompactionRequested(
            meta.getInstantGenerator().getCompactionRequestedInstant(time),
            strategy.generateCompactionPlan(
                config, operations, List.of(), Map.of(), Pair.of(List.of(), List.of())));
    return Optional.of(time);
  }

  /** When a compaction was completed, in milliseconds since 1970. Empty while it is pending. */
  public Optional<Long> completion(String instant) {
    return connection
        .reload()
        .filter(each -> each.requestedTime().equals(instant) && each.isCompleted())
        .firstInstant()
        .toJavaOptional()
        .map(done -> Timeline.millis(done.getCompletionTime()));
  }

  /** Takes the pending compaction off the timeline, if there is one. */
  public void discard() {
    pendingInstant().map(this::reset).ifPresent(connection.reload()::deleteCompactionRequested);
  }

  /**
   * Starts the pending compaction, first deleting what an earlier attempt left of it.
   *
   * @return the number of its operations
   */
  public int start() {
    HoodieInstant requested = reset(pendingInstant().orElseThrow());
    String time = requested.requestedTime();
    connection.reload().transitionCompactionRequestedToInflight(requested);
    int groups = operations(time).size();
    LOG.info("Table {} starts the compaction {} of {} file groups", name, time, groups);
    return groups;
  }

  /** Merges one file group into a new base file, and returns its write stats. */
  public List<String> run(String instant, int number) {
    HoodieCompactionOperation operation = operations(instant).get(number);
    String partition = operation.getPartitionPath();
    FileSlice planned =
        new FileSlice(partition, operation.getBaseInstantTime(), operation.getFileId());
    StoragePath folder = connection.file(partition);
    if (operation.getDataFilePath() != null) {
      planned.setBaseFile(
          new HoodieBaseFile(new StoragePath(folder, operation.getDataFilePath()).toString()));
    }
    // Whoever has made the plan, only what is committed may go into a base file.
    HoodieTimeline done = connection.reload().getCommitsTimeline().filterCompletedInstants();
    operation.getDeltaFilePaths().stream()
        .map(name -> new HoodieLogFile(new StoragePath(folder, name)))
        .filter(log -> done.containsOrBeforeTimelineStarts(connection.writeOf(log)))
        .forEach(planned::addLogFile);
    Slice old = connection.slice(planned, Timeline.END);
    return TableClient.printStats(
        new BaseFiles(connection, connection.table()).compact(instant, old));
  }

  public void complete(String instant, List<String> stats) {
    HoodieCommitMetadata metadata = new HoodieCommitMetadata(true);
    TableClient.parseStats(stats)
        .forEach(stat -> metadata.addWriteStat(stat.getPartitionPath(), stat));
    metadata.addMetadata(HoodieCommitMetadata.SCHEMA_KEY, connection.config().getSchema());
    metadata.setOperationType(WriteOperationType.COMPACT);
    connection.reload();
    HoodieJavaTable<Object> table = connection.table();
    CompactHelpers.getInstance().completeInflightCompaction(table, instant, metadata);
    WriteMarkersFactory.get(connection.config().getMarkersType(), table, instant)
        .quietDeleteMarkerDir(connection.engine(), 1);
    LOG.info("Table {} has completed the compaction {}", name, instant);
  }

  /** Deletes what has been written for it, and gives it as it was planned. */
  private HoodieInstant reset(HoodieInstant instant) {
    String time = instant.requestedTime();
    if (instant.isInflight()) {
      LOG.info("Table {} rolls back the unfinished compaction {}", name, time);
      try (HoodieJavaWriteClient<Object> client = connection.client();
          TransactionManager lock =
              new TransactionManager(connection.config(), meta.getStorage())) {
        HoodieJavaTable<Object> table = connection.table();
        table.rollbackInflightCompaction(
            instant,
            each -> client.getTableServiceClient().getPendingRollbackInfo(meta, each, false),
            lock);
      }
    }
    return meta.getInstantGenerator().getCompactionRequestedInstant(time);
  }

  private Optional<HoodieInstant> pendingInstant() {
    return connection.reload().filterPendingCompactionTimeline().firstInstant().toJavaOptional();
  }

  private List<HoodieCompactionOperation> operations(String instant) {
    return CompactionUtils.getCompactionPlan(meta, instant).getOperations();
  }
}
