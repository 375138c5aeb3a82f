package io.hudijoin.sink.hudi;

import io.hudijoin.cut.Cut;
import io.hudijoin.cut.Doubt;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import org.apache.flink.shaded.guava31.com.google.common.collect.Streams;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table holds the files that completed checkpoints cover, each once, and no others.
 *
 * <p>Files are held, and saved with each checkpoint, until a checkpoint that covers them is
 * complete. Then they are committed, oldest instant first. A restore commits again what was saved
 * and the table lacks. Any older instant that is still open belongs to an attempt that died.
 *
 * <p>While a replacement is loaded, all files have its instant, and are held until it is closed.
 * What was saved for the old file groups is committed first, since readers in the job have had it.
 *
 * <p>The compactions that the writers of a table of version 6 make take their turn among the
 * writes.
 */
final class CommitProtocol {
  private static final Logger LOG = LoggerFactory.getLogger(CommitProtocol.class);

  private final TableInfo table;
  private final String name;
  private final Timeline timeline;
  private final List<Committable> held = new ArrayList<>();
  private final LongPredicate closed;
  private final LongFunction<Cut> cuts;
  private Commit last;
  private Optional<Long> committedAt;

  /**
   * Starts, or recovers from a checkpoint.
   *
   * @param checkpoint the one restored, or 0
   * @param saved what {@link #held} gave for it
   * @param commits how many the table had by then
   * @param closed whether a checkpoint covers all the files of a replacement
   * @param cuts what the table holds as of a checkpoint that is complete
   */
  CommitProtocol(
      TableSpec table,
      long checkpoint,
      Iterable<Committable> saved,
      long commits,
      LongPredicate closed,
      LongFunction<Cut> cuts) {
    this.cuts = cuts;
    this.closed = closed;
    this.table = table.info();
    name = table.name();
    timeline = new Timeline(table);
    last = timeline.last();
    if (last.precedes(this.table)) {
      finishOldWrites(table, checkpoint, saved, commits);
    }
    last.requireInStep(this.table, checkpoint, commits);
    timeline.keepTimeRising(System.currentTimeMillis());
    committedAt = timeline.completion(last);
    for (Committable files : saved) {
      if (files.instant().compareTo(last.instant()) > 0
          && !(files.compaction() && timeline.isComplete(files.instant()))
          && files.instant().compareTo(Objects.toString(this.table.since(), "")) >= 0) {
        held.add(files);
      }
    }
    if (checkpoint > 0) {
      LOG.info(
          "Table {} restores checkpoint {} at commit {}. Writes to commit again: {}",
          name,
          checkpoint,
          last.sequence(),
          held.stream().map(Committable::instant).distinct().toList());
    }
    timeline.announce(last);
    completed(checkpoint);
  }

  /**
   * Those of a replacement that this one has superseded are given up, with all that follow them.
   */
  private void finishOldWrites(
      TableSpec next, long checkpoint, Iterable<Committable> saved, long commits) {
    List<Committable> old =
        Streams.stream(saved)
            .filter(files -> files.instant().compareTo(last.instant()) > 0)
            .filter(files -> files.instant().compareTo(table.since()) < 0)
            .toList();
    if (!old.isEmpty() && old.stream().map(Committable::instant).allMatch(timeline::isOrdinary)) {
      TableInfo was = TableInfo.find(next.path()).orElseThrow();
      TableSpec spec = new TableSpec(next.path(), was, null, next.retainMillis(), next.options());
      last = new CommitProtocol(spec, checkpoint, old, commits, any -> false, cuts).last;
    }
  }

  void hold(Committable files) {
    held.add(files);
  }

  List<Committable> held() {
    return List.copyOf(held);
  }

  Commit last() {
    return last;
  }

  /** When the last commit was made, in milliseconds since 1970. */
  Optional<Long> committedAt() {
    return committedAt;
  }

  /**
   * Commits what this checkpoint covers, with whatever earlier ones left. Returns that, with the
   * files of each instant together.
   */
  Collection<Committable> completed(long checkpoint) {
    SortedMap<String, Committable> due = new TreeMap<>();
    if (last.precedes(table)) {
      if (!closed.test(checkpoint)) {
        return List.of();
      }
      due.put(table.since(), new Committable(0, table.since(), new ArrayList<>()));
    }
    for (Committable files : held) {
      if (files.after() < checkpoint) {
        due.computeIfAbsent(
                files.instant(),
                instant -> new Committable(0, instant, new ArrayList<>(), files.compaction()))
            .stats()
            .addAll(files.stats());
      }
    }
    for (Committable files : due.values()) {
      clearWayFor(files.instant());
      if (files.compaction()) {
        timeline.completeCompaction(files.instant(), files.stats());
        LOG.info("Table {} has completed the compaction {}", name, files.instant());
      } else {
        // An earlier write ends at a checkpoint that has failed, or whose news was lost.
        boolean isLast =
            due.tailMap(files.instant()).values().stream()
                .skip(1)
                .allMatch(Committable::compaction);
        Cut cut = isLast ? cuts.apply(checkpoint) : Cut.doubtful(Doubt.UNKNOWN);
        commit(new Commit(last.sequence() + 1, files.instant(), checkpoint), files.stats(), cut);
      }
    }
    held.removeIf(files -> files.after() < checkpoint);
    return due.values();
  }

  private void clearWayFor(String instant) {
    if (!timeline.last(last).equals(last)) {
      throw table.refusal(
          Cause.STORAGE,
          "Table %s no longer ends at commit %d, where this run left it. Another tool has changed it."
              .formatted(name, last.sequence()),
          "keep that tool away from the table, and " + Refusal.rebuild(List.of(name)));
    }
    List<String> pending = timeline.pending();
    if (!pending.contains(instant)) {
      throw table.refusal(
          Cause.STORAGE,
          "Table %s has lost the write %s, which a checkpoint covers. Another tool may have rolled it back."
              .formatted(name, instant),
          Refusal.rebuild(List.of(name)));
    }
    for (String dead : pending.subList(0, pending.indexOf(instant))) {
      LOG.info("Table {} rolls back the write {}, which no checkpoint covers", name, dead);
      timeline.rollBack(dead);
    }
  }

  private void commit(Commit commit, List<String> stats, Cut cut) {
    timeline.complete(commit, stats, cut);
    timeline.announce(commit);
    LOG.info(
        "Table {} has committed the write {} as commit {}: {} files of checkpoint {}",
        name,
        commit.instant(),
        commit.sequence(),
        stats.size(),
        commit.checkpoint());
    last = commit;
    committedAt = Optional.of(System.currentTimeMillis());
  }
}
