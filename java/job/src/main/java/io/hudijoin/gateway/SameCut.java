package io.hudijoin.gateway;

import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.Tables;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.cut.WholeCommits;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.storage.Location;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Chooses commits at which several tables of a job are as of one position in the binlog. */
final class SameCut {
  private static final Duration COMMITTING = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(100);

  private SameCut() {}

  /** See {@link WholeCommits#together}. */
  static List<String> of(List<String> paths) {
    List<TableSpec> tables = paths.stream().map(Tables::forReading).toList();
    tables.forEach(WholeCommits::requireOwn);
    TableSpec first = tables.get(0);
    for (TableSpec table : tables) {
      if (!table.info().ownerId().equals(first.info().ownerId())) {
        throw Cause.INVALID_JOB.refusal(
            "The tables %s and %s are written by different jobs, which commit at different positions."
                .formatted(first.path(), table.path()),
            "write them in one job, or read each with read_table().");
      }
    }
    try {
      return WholeCommits.together(tables, finished(tables));
    } catch (Refusal none) {
      // They may have become whole with the checkpoint that some are still committing.
      long newest = WholeCommits.newestCheckpoint(tables);
      long until = System.nanoTime() + COMMITTING.toNanos();
      while (finished(tables) < newest && System.nanoTime() - until < 0) {
        LockSupport.parkNanos(POLL.toNanos());
      }
      return WholeCommits.together(tables, finished(tables));
    }
  }

  /** A table with no commit at a checkpoint may have had no change, or may be about to commit. */
  private static long finished(List<TableSpec> tables) {
    return tables.stream().mapToLong(SameCut::finished).min().orElseThrow();
  }

  private static long finished(TableSpec table) {
    Location record =
        Tables.writer(table.path())
            .filter(it -> table.info().ownerId().equals(Deployment.read(it).id()))
            .orElseThrow(
                () ->
                    table.refusal(
                        Cause.RUN_STATE,
                        "The record of job %s, which says how far the table %s is, cannot be found from here."
                            .formatted(table.info().ownerName(), table.path()),
                        "submit the job once if it has been moved or upgraded, or give it a state="
                            + " that this machine reaches."));
    return ProgressStore.of(record).read(ProgressStore.table(table.name())).checkpoint();
  }
}
