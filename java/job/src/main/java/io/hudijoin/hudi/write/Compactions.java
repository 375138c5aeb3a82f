package io.hudijoin.hudi.write;

import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.hudi.avro.model.HoodieCompactionOperation;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.transaction.TransactionManager;
import org.apache.hudi.common.model.CompactionOperation;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.CompactionUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieCompactionConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieJavaTable;
import org.apache.hudi.table.action.compact.CompactHelpers;
import org.apache.hudi.table.action.compact.HoodieJavaMergeOnReadTableCompactor;
import org.apache.hudi.table.action.compact.strategy.LogFileSizeBasedCompactionStrategy;
import org.apache.hudi.table.action.compact.strategy.PartitionRegexBasedCompactionStrategy;
import org.apache.hudi.table.marker.WriteMarkersFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps of a compaction, each of which can run in a task of its own. Not thread-safe. */
public final class Compactions {
  private static final Logger LOG = LoggerFactory.getLogger(Compactions.class);

  private final TableClient connection;
  private final HoodieTableMetaClient meta;
  private final String name;
  private HoodieWriteConfig whenDue;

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
   * Plans one if Hudi finds it due. Must not run during a commit.
   *
   * @param now whether any log file makes it due
   */
  public Optional<String> plan(boolean now) {
    if (whenDue == null) {
      whenDue = planning(false);
    }
    HoodieWriteConfig config = now ? planning(true) : whenDue;
    try (var client = new HoodieJavaWriteClient<>(connection.engine(), config)) {
      return client.scheduleCompaction(Option.empty()).toJavaOptional();
    }
  }

  private HoodieWriteConfig planning(boolean now) {
    Properties options = HudiOptions.resolve(connection.spec().options());
    if (now) {
      options.put(HoodieCompactionConfig.INLINE_COMPACT_TRIGGER_STRATEGY.key(), "NUM_COMMITS");
      options.put(HoodieCompactionConfig.INLINE_COMPACT_NUM_DELTA_COMMITS.key(), "0");
    }
    TableInfo table = connection.spec().info();
    if (table.rearranged() != null) {
      // Not the file groups that a repartitioning has left behind.
      options.put(
          HoodieCompactionConfig.COMPACTION_STRATEGY.key(),
          PartitionRegexBasedCompactionStrategy.class.getName()
              + ","
              + LogFileSizeBasedCompactionStrategy.class.getName());
      options.put(
          HoodieCompactionConfig.COMPACTION_SPECIFY_PARTITION_PATH_REGEX.key(),
          table.layout().partitioned() ? "(?s)^.+$" : "^$");
    }
    return connection.config(options);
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
  @SuppressWarnings("unchecked")
  public List<String> run(String instant, int operation) throws IOException {
    connection.reload();
    HoodieJavaTable<Object> table = connection.table();
    HoodieJavaMergeOnReadTableCompactor<Object> compactor =
        new HoodieJavaMergeOnReadTableCompactor<>();
    return TableClient.printStats(
        compactor.compact(
            connection.config(),
            CompactionOperation.convertFromAvroRecordInstance(operations(instant).get(operation)),
            instant,
            connection.engine().getReaderContextFactory(meta).getContext(),
            table,
            // Hudi's own bound passes over replace commits, and so over the rows of their log
            // files.
            connection.writes(meta.getActiveTimeline()).lastInstant().get().requestedTime(),
            table.getTaskContextSupplier()));
  }

  public void complete(String instant, List<String> stats) {
    HoodieCommitMetadata metadata = new HoodieCommitMetadata(true);
    TableClient.parseStats(stats, HoodieWriteStat.class)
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
