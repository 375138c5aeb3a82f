package io.hudijoin.hudi.write;

import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.ReaderMarks;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.apache.commons.io.function.Uncheck;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.timeline.HoodieTimelineArchiver;
import org.apache.hudi.client.timeline.TimelineArchivers;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstant.State;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieArchivalConfig;
import org.apache.hudi.config.HoodieCleanConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieJavaCopyOnWriteTable;
import org.apache.hudi.table.HoodieTable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs Hudi's cleaning and archival so that they keep all that is younger than the table's {@code
 * retain}, all that its options ask for, all that a reader has yet to read, and every write that is
 * not compacted yet. Hudi counts in commits, so the count is worked out anew each time.
 */
public final class TableCleaner {
  private static final Logger LOG = LoggerFactory.getLogger(TableCleaner.class);

  /** A reader whose next commit is older than this is taken for abandoned. */
  private static final Duration PATIENCE = Duration.ofDays(7);

  /** One for the last commit, and one for a compaction that completes while we count. */
  private static final int SPARE = 2;

  private final TableSpec spec;
  private final String name;
  private final TableClient connection;

  public TableCleaner(TableSpec spec) {
    this.spec = spec;
    name = spec.name();
    connection = new TableClient(spec);
  }

  public void run(long now) {
    finishPending();
    int keep = Math.max(commitsToKeep(now), asked(HoodieCleanConfig.CLEANER_COMMITS_RETAINED));
    Properties options = HudiOptions.resolve(spec.options());
    int min = HudiOptions.number(options, HoodieArchivalConfig.MIN_COMMITS_TO_KEEP);
    int max = HudiOptions.number(options, HoodieArchivalConfig.MAX_COMMITS_TO_KEEP);
    int raise = Math.max(0, keep + SPARE - min);
    options.setProperty(HoodieCleanConfig.CLEANER_COMMITS_RETAINED.key(), Integer.toString(keep));
    options.setProperty(
        HoodieArchivalConfig.MIN_COMMITS_TO_KEEP.key(), Integer.toString(min + raise));
    options.setProperty(
        HoodieArchivalConfig.MAX_COMMITS_TO_KEEP.key(), Integer.toString(max + raise));
    String rearranged = Objects.toString(spec.info().rearranged(), "");
    boolean hasOldLayout = !commits().findInstantsBefore(rearranged).empty();
    if (hasOldLayout) {
      // Hudi would visit the partitions that old commits name, and delete one that has no files
      // with all the new partitions inside it.
      options.setProperty(HoodieCleanConfig.CLEANER_INCREMENTAL_MODE_ENABLE.key(), "false");
    }
    HoodieWriteConfig config = connection.config(options);
    try (var client = new HoodieJavaWriteClient<>(connection.engine(), config)) {
      boolean cleans = !"false".equals(spec.options().get(HoodieCleanConfig.AUTO_CLEAN.key()));
      HoodieCleanMetadata cleaned = cleans ? client.clean() : null;
      if (cleans && !rearranged.isEmpty() && !hasOldLayout) {
        Repartitioning.clean(spec);
      }
      if (hasOldLayout && spec.info().layout().copyOnWrite()) {
        archiveBothTypes(config);
      } else {
        client.archive();
      }
      int files = cleaned == null ? 0 : cleaned.getTotalFilesDeleted();
      LOG.info("Table {} keeps its last {} commits, and has cleaned {} files", name, keep, files);
    }
  }

  /**
   * Carries out a cleaning that was cut off, and drops such a rollback: a write that is still open
   * is rolled back anew. Archival would pass them by, and Hudi's readers take each archived write
   * that is later than the first active instant for an open one, whose log files come last.
   */
  public void finishPending() {
    HoodieActiveTimeline timeline = connection.reload();
    for (HoodieInstant rollback : timeline.filterPendingRollbackTimeline().getInstants()) {
      for (State state : List.of(State.INFLIGHT, State.REQUESTED)) {
        timeline.deleteInstantFileIfExists(
            connection
                .meta()
                .createNewInstant(state, rollback.getAction(), rollback.requestedTime()));
      }
    }
    Option<HoodieInstant> pending =
        timeline.getCleanerTimeline().filterInflightsAndRequested().lastInstant();
    pending.ifPresent(
        clean -> connection.table().clean(connection.engine(), clean.requestedTime()));
  }

  /**
   * Hudi would leave the delta commits of a table that has become copy-on-write. Readers would then
   * take the files of later commits, once those are archived, for uncommitted.
   */
  @SuppressWarnings({"rawtypes", "unchecked"})
  private void archiveBothTypes(HoodieWriteConfig config) {
    connection.reload();
    HoodieTable table =
        new HoodieJavaCopyOnWriteTable<Object>(config, connection.engine(), connection.meta()) {
          @Override
          public HoodieTimeline getCompletedCommitsTimeline() {
            return commits();
          }
        };

    HoodieTimelineArchiver archiver =
        TimelineArchivers.getInstance(connection.meta().getTimelineLayoutVersion(), config, table);
    Uncheck.run(() -> archiver.archiveIfRequired(connection.engine(), true));
  }

  private HoodieTimeline commits() {
    return connection.meta().getActiveTimeline().getCommitsTimeline().filterCompletedInstants();
  }

  private int commitsToKeep(long now) {
    connection.reload();
    HoodieTimeline completed = commits();
    String cutoff = Timeline.time(now - spec.retainMillis());
    String oldest =
        completed
            .getInstantsAsStream()
            .filter(instant -> connection.completion(instant).compareTo(cutoff) >= 0)
            .map(HoodieInstant::requestedTime)
            .findFirst()
            .orElse(cutoff);
    String longAgo = Timeline.time(now - PATIENCE.toMillis());
    for (Commit mark : ReaderMarks.all(spec)) {
      Option<HoodieInstant> next =
          connection.writes(completed).findInstantsAfter(mark.instant()).firstInstant();
      if (next.isPresent() && connection.completion(next.get()).compareTo(longAgo) < 0) {
        LOG.info("Table {} no longer waits for the reader at commit {}", name, mark.sequence());
      } else if (mark.instant().compareTo(oldest) < 0) {
        oldest = mark.instant();
      }
    }
    oldest =
        Collections.min(
            List.of(
                oldest,
                connection.lastWrite(),
                oldestUncompacted().orElse(oldest),
                oldestVersion().orElse(oldest)));
    return completed.findInstantsAfter(oldest).countInstants() + SPARE;
  }

  /** 0 unless the table's options have the count. One beyond all reach must not overflow. */
  private int asked(ConfigProperty<String> count) {
    String digits = spec.options().getOrDefault(count.key(), "0");
    return new BigInteger(digits).min(BigInteger.valueOf(Integer.MAX_VALUE / 2)).intValue();
  }

  /** The commit from which on each file group has as many versions as were asked for. */
  private Optional<String> oldestVersion() {
    int versions = asked(HoodieCleanConfig.CLEANER_FILE_VERSIONS_RETAINED);
    if (versions < 2) {
      return Optional.empty();
    }
    try (HoodieTableFileSystemView view = connection.files()) {
      return connection.partitions().stream()
          .flatMap(view::getAllFileGroups)
          .map(group -> group.getAllFileSlices().limit(versions).toList())
          .filter(newestFirst -> newestFirst.size() > 1)
          .map(newestFirst -> newestFirst.get(newestFirst.size() - 1).getBaseInstantTime())
          .min(Comparator.naturalOrder());
    }
  }

  /** hudi-rs passes over a log file whose write has been archived, and says nothing. */
  private Optional<String> oldestUncompacted() {
    if (spec.info().layout().copyOnWrite()) {
      return Optional.empty();
    }
    return connection.latestSlices().stream()
        .flatMap(FileSlice::getLogFiles)
        .map(connection::writeOf)
        .min(Comparator.naturalOrder());
  }
}
