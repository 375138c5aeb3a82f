package io.hudijoin.hudi.cut;

import io.hudijoin.cut.Cut;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.cut.CutLog.Entry;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.shaded.guava31.com.google.common.collect.Iterators;
import org.apache.flink.shaded.guava31.com.google.common.collect.PeekingIterator;

/** Finds commits that hold whole transactions. An instant of "" stands for a table with no rows. */
public final class WholeCommits {
  private WholeCommits() {}

  /** The instant of a table's newest whole commit. */
  public static String newest(TableSpec table) {
    requireOwn(table);
    return new CutLog(table)
        .newestFirst()
        .filter(entry -> entry.cut().isWhole())
        .findFirst()
        .orElseThrow(() -> none(List.of(table)))
        .instant();
  }

  /**
   * For each table of a job, its commit at the newest checkpoint where all are as of one position.
   *
   * @param finished a checkpoint that the committers of all have finished
   */
  public static List<String> together(List<TableSpec> tables, long finished) {
    List<PeekingIterator<Entry>> logs =
        tables.stream()
            .map(table -> Iterators.peekingIterator(new CutLog(table).newestFirst().iterator()))
            .toList();
    for (long checkpoint = finished; ; checkpoint--) {
      for (PeekingIterator<Entry> log : logs) {
        while (log.hasNext() && log.peek().checkpoint() > checkpoint) {
          log.next();
        }
        if (!log.hasNext()) {
          throw none(tables);
        }
      }
      List<Entry> then = logs.stream().map(PeekingIterator::peek).toList();
      if (Cut.agree(then.stream().map(Entry::cut).toList())) {
        return then.stream().map(Entry::instant).toList();
      }
      checkpoint = then.stream().mapToLong(Entry::checkpoint).max().orElseThrow();
    }
  }

  /** The last at which any of the tables has had a commit or a turn, or 0. */
  public static long newestCheckpoint(List<TableSpec> tables) {
    return tables.stream()
        .flatMap(table -> new CutLog(table).newestFirst().findFirst().stream())
        .mapToLong(Entry::checkpoint)
        .max()
        .orElse(0);
  }

  public static void requireOwn(TableSpec table) {
    if (table.info().foreign()) {
      throw table.refusal(
          Cause.INVALID_JOB,
          "The table %s is another tool's, so its commits name no position."
              .formatted(table.path()),
          "read it by itself with read_table(), without whole=.");
    }
  }

  private static Refusal none(List<TableSpec> tables) {
    String states =
        tables.stream()
            .map(table -> table.name() + " " + state(table))
            .collect(Collectors.joining(", and "));
    return Cause.RUN_STATE.refusal(
        "No commits that are kept hold whole transactions up to one position. Now, %s."
            .formatted(states),
        "let the job catch up, and try again. `hudijoin status` shows which tables are whole.");
  }

  private static String state(TableSpec table) {
    return new CutLog(table)
        .newestFirst()
        .findFirst()
        .map(entry -> entry.cut().isWhole() ? "is whole" : "is not whole: " + entry.cut().doubt())
        .orElse("has no commit");
  }
}
