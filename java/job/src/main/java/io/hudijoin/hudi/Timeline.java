package io.hudijoin.hudi;

import io.hudijoin.codec.Json;
import io.hudijoin.cut.Cut;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.cut.CutLog;
import io.hudijoin.hudi.write.MarkedFiles;
import io.hudijoin.hudi.write.Repartitioning;
import io.hudijoin.storage.Location;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.exception.HoodieIOException;

/** The write instants of a table: opening, completing and rolling them back. Not thread-safe. */
public final class Timeline {
  /** Later than any instant. */
  public static final String END = "99991231235959999";

  /** A replace commit has the columns of the record key under this name. */
  public static final String KEY = "hudijoin.key";

  private static final String SEQUENCE = "hudijoin.sequence";
  private static final String CHECKPOINT = "hudijoin.checkpoint";
  private static final String REPLACE = HoodieTimeline.REPLACE_COMMIT_ACTION;
  private static final Set<String> FOREIGN =
      Set.of(REPLACE, HoodieTimeline.CLUSTERING_ACTION, HoodieTimeline.RESTORE_ACTION);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyyMMddHHmmssSSS").withZone(ZoneOffset.UTC);

  /** Nothing is cleaned while a table's times are ahead of the clock. */
  private static final Duration MOST_AHEAD = Duration.ofDays(1);

  private final TableClient connection;
  private final String action;

  public Timeline(TableSpec spec) {
    connection = new TableClient(spec);
    action = connection.writeAction();
  }

  /** A moment as the timeline spells it. Such texts sort as the moments do. */
  public static String time(long millis) {
    return TIME.format(Instant.ofEpochMilli(millis));
  }

  public static long millis(String time) {
    return TIME.parse(time, Instant::from).toEpochMilli();
  }

  /** Later than any that this process has made. */
  public String newInstant() {
    return connection.meta().createNewInstantTime(false);
  }

  /** Makes all times from now on later than any that the table has, whatever the clock says. */
  public void keepTimeRising(long now) {
    String latest = latestTime();
    if (latest.isEmpty()) {
      return;
    }
    if (millis(latest) - now <= MOST_AHEAD.toMillis()) {
      TimelineClock.pass(millis(latest));
      // Which it is unless Hudi's own TimeGenerators has come first on the class path.
      if (newInstant().compareTo(latest) > 0) {
        return;
      }
    }
    throw table()
        .refusal(
            Cause.ENVIRONMENT,
            "Table %s was last written at %s, but this machine's clock says %s (UTC)."
                .formatted(table().name(), latest, time(now)),
            "set the clock right and submit again. If it is right, " + Refusal.START_OVER);
  }

  /**
   * No earlier than anything was requested or completed, or "" if nothing was. It is later than the
   * instant of a complete commit, which is what tells a refill in place from a replacement.
   */
  public String latestTime() {
    int unrecordedMillis = connection.isBeforeVersion8() ? 1 : 0;
    return connection
        .reload()
        .getInstantsAsStream()
        .flatMap(instant -> Stream.of(instant.requestedTime(), connection.completion(instant)))
        .filter(Objects::nonNull)
        .max(Comparator.naturalOrder())
        .map(latest -> time(millis(latest) + unrecordedMillis))
        .orElse("");
  }

  /** Must come before the first file of the instant, so that readers pass over its files. */
  public void open(String instant) {
    if (instant.equals(table().since())) {
      HoodieActiveTimeline timeline = connection.meta().getActiveTimeline();
      timeline.transitionReplaceRequestedToInflight(
          timeline.createRequestedCommitWithReplaceMetadata(instant, REPLACE), Option.empty());
      return;
    }
    open(instant, action);
  }

  /**
   * For base files that the writers merge. It is a plain commit, as a completed compaction is:
   * while a plan is pending on a table of version 6, readers miss the writes that follow it.
   */
  public void openCompaction(String instant) {
    open(instant, HoodieTimeline.COMMIT_ACTION);
  }

  private void open(String instant, String kind) {
    HoodieActiveTimeline timeline = connection.meta().getActiveTimeline();
    HoodieInstant requested =
        connection.meta().createNewInstant(HoodieInstant.State.REQUESTED, kind, instant);
    timeline.createNewInstant(requested);
    timeline.transitionRequestedToInflight(requested, Option.empty());
  }

  /** Refuses a table whose last write is another tool's, or whose files another has replaced. */
  public Commit last() {
    return last(Commit.NONE);
  }

  /** As {@link #last()}, but spares reading the commit if it is the one that the caller knows. */
  public Commit last(Commit known) {
    HoodieActiveTimeline all = connection.reload();
    Option<HoodieInstant> replaced = all.getTimelineOfActions(FOREIGN).lastInstant();
    if (replaced.isPresent()
        && !isBegunBy(replaced.get(), table())
        && !isBegunBy(replaced.get(), TableInfo.planned(connection.spec().path()))) {
      throw foreign(table(), replaced.get());
    }
    HoodieTimeline commits = all.getCommitsTimeline().filterCompletedInstants();
    return firstWrite(commits, commits.getReverseOrderedInstants().toList(), known);
  }

  /** Where the table's type has changed, only its metadata tells a write from a compaction. */
  private Commit firstWrite(HoodieTimeline timeline, List<HoodieInstant> instants, Commit known) {
    for (HoodieInstant instant : instants) {
      if (instant.requestedTime().equals(known.instant())) {
        return known;
      }
      HoodieCommitMetadata metadata = metadata(timeline, instant);
      if (metadata.getOperationType() != WriteOperationType.COMPACT) {
        return commit(table(), instant, metadata);
      }
    }
    return Commit.NONE;
  }

  private static boolean isBegunBy(HoodieInstant instant, TableInfo table) {
    return table.since() != null && instant.requestedTime().compareTo(table.since()) <= 0;
  }

  private TableInfo table() {
    return connection.spec().info();
  }

  /** The oldest write that has not been archived, or {@link Commit#NONE}. */
  public Commit oldest() {
    while (true) {
      HoodieTimeline commits = commits().filterCompletedInstants();
      try {
        return firstWrite(commits, commits.getInstants(), Commit.NONE);
      } catch (UncheckedIOException | HoodieIOException e) {
        // The job that writes the table may just have archived it.
        if (commits.firstInstant().equals(commits().filterCompletedInstants().firstInstant())) {
          throw e;
        }
      }
    }
  }

  private HoodieTimeline commits() {
    return connection.reload().getCommitsTimeline();
  }

  /** When a write was completed, in milliseconds since 1970. */
  public Optional<Long> completion(Commit commit) {
    return commits()
        .getInstantsAsStream()
        .filter(instant -> instant.requestedTime().equals(commit.instant()))
        .findAny()
        .map(instant -> millis(connection.completion(instant)));
  }

  /** Whether it is on the timeline, and no replacement. */
  public boolean isOrdinary(String instant) {
    return commits().filter(each -> !TableClient.replaces(each)).containsInstant(instant);
  }

  public boolean isComplete(String instant) {
    return commits().filterCompletedInstants().containsInstant(instant);
  }

  /** The instants that are open for the writers, oldest first. */
  public List<String> pending() {
    return commits()
        .filterInflightsAndRequested()
        .getInstantsAsStream()
        .map(HoodieInstant::requestedTime)
        .toList();
  }

  public void complete(Commit commit, List<String> stats, Cut cut) {
    // The job manager gave the requested time, by a clock that may be ahead of this one.
    TimelineClock.pass(millis(commit.instant()));
    Map<String, String> extra = new HashMap<>(CutLog.metadata(cut));
    extra.put(SEQUENCE, Long.toString(commit.sequence()));
    extra.put(CHECKPOINT, Long.toString(commit.checkpoint()));
    List<HoodieWriteStat> files = files(stats);
    try (HoodieJavaWriteClient<Object> client = connection.client()) {
      if (commit.instant().equals(table().since())) {
        files.forEach(this::requireIntact);
        if (connection.isBeforeVersion8()) {
          MarkedFiles.deleteAllBut(connection, commit.instant(), files);
        }
        Repartitioning.prepare(connection);
        extra.put(KEY, String.join(",", table().schema().key()));
        client.setOperationType(WriteOperationType.INSERT_OVERWRITE_TABLE);
        client.commitStats(
            commit.instant(), files, Option.of(extra), REPLACE, groups(), Option.empty());
      } else {
        client.setOperationType(WriteOperationType.UPSERT);
        client.commitStats(commit.instant(), files, Option.of(extra), action);
      }
    }
  }

  /** Completes what {@link #openCompaction} has begun. */
  public void completeCompaction(String instant, List<String> stats) {
    TimelineClock.pass(millis(instant));
    try (HoodieJavaWriteClient<Object> client = connection.client()) {
      client.setOperationType(WriteOperationType.COMPACT);
      client.commitStats(instant, files(stats), Option.empty(), HoodieTimeline.COMMIT_ACTION);
    }
  }

  /** The attempts of a replacement share one instant, so one that was given up can take a name. */
  private void requireIntact(HoodieWriteStat file) {
    if (!connection.isIntact(file)) {
      throw table()
          .refusal(
              Cause.HISTORY_LOST,
              "Table %s has lost the file %s of its refill."
                  .formatted(table().name(), file.getPath()),
              Refusal.refill(List.of(table().name())));
    }
  }

  /** By partition, the ids of the file groups that the new ones must hide. */
  private Map<String, List<String>> groups() {
    connection.reload();
    return connection.latestSlices().stream()
        .collect(
            Collectors.groupingBy(
                FileSlice::getPartitionPath,
                Collectors.mapping(FileSlice::getFileId, Collectors.toList())));
  }

  /** Deletes the instant and its files. */
  public void rollBack(String instant) {
    if (connection.isBeforeVersion8()) {
      MarkedFiles.rollBack(connection, instant);
      return;
    }
    try (HoodieJavaWriteClient<Object> client = connection.client()) {
      client.rollback(instant);
    }
  }

  /** Tells readers of a commit through one small file, so that they need not list the timeline. */
  public void announce(Commit commit) {
    Json.write(headFile(connection.spec()), commit);
  }

  /** A crash can leave this behind the timeline, never ahead of it. */
  public static Commit announced(TableSpec spec) {
    return Json.read(headFile(spec), Commit.class).orElse(Commit.NONE);
  }

  private static Location headFile(TableSpec spec) {
    return TableInfo.folder(spec.path()).resolve("head.json");
  }

  /** A base file takes the place of its group's earlier ones, which the commit then deletes. */
  private List<HoodieWriteStat> files(List<String> stats) {
    Map<List<String>, List<HoodieWriteStat>> groups = new LinkedHashMap<>();
    for (HoodieWriteStat stat : TableClient.parseStats(stats)) {
      List<HoodieWriteStat> files =
          groups.computeIfAbsent(
              List.of(stat.getPartitionPath(), stat.getFileId()), any -> new ArrayList<>());
      if (Slice.isBase(stat.getPath()) && !files.isEmpty()) {
        stat.setPrevCommit(files.get(0).getPrevCommit());
        files.clear();
      }
      files.add(stat);
    }
    return groups.values().stream().flatMap(List::stream).toList();
  }

  public static HoodieCommitMetadata metadata(HoodieTimeline timeline, HoodieInstant instant) {
    return Uncheck.apply(timeline::readCommitMetadata, instant);
  }

  private static Refusal foreign(TableInfo table, HoodieInstant instant) {
    return table.refusal(
        Cause.STORAGE,
        "Another tool has written the %s %s to a table that hudijoin owns."
            .formatted(instant.getAction(), instant.requestedTime()),
        "keep that tool away from the table, and " + Refusal.START_OVER);
  }

  public static Commit commit(
      TableInfo table, HoodieInstant instant, HoodieCommitMetadata metadata) {
    if (metadata.getMetadata(SEQUENCE) == null) {
      throw foreign(table, instant);
    }
    return new Commit(
        Long.parseLong(metadata.getMetadata(SEQUENCE)),
        instant.requestedTime(),
        Long.parseLong(metadata.getMetadata(CHECKPOINT)));
  }
}
