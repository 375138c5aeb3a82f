package io.hudijoin.hudi;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import java.io.Serializable;
import java.util.List;

/**
 * A completed write. A compaction is none.
 *
 * @param sequence counts a table's commits from 1, so that a reader can tell if it missed one
 * @param instant its requested time; these rise with the sequence
 * @param checkpoint a checkpoint of the writing job that covers it
 */
public record Commit(long sequence, String instant, long checkpoint) implements Serializable {
  /** Stands before a table's first commit. */
  public static final Commit NONE = new Commit(0, "", 0);

  /**
   * Refuses a table that ends at this commit, if it is newer or older than the saved state.
   *
   * @param saved the state's checkpoint. A replacement that is under way makes up for an old one
   * @param commits how many the table had by then
   */
  public void requireInStep(TableInfo info, long saved, long commits) {
    String table = info.name();
    if (checkpoint > saved && !precedes(info)) {
      String found = "Table %s holds checkpoint %d, but the job's saved state ends at %d.";
      throw outOfStep(table, found.formatted(table, checkpoint, saved), "checkpoint");
    } else if (sequence < commits) {
      String found = "Table %s ends at commit %d, but the job's saved state has seen commit %d.";
      throw outOfStep(table, found.formatted(table, sequence, commits), "table");
    }
  }

  private static Refusal outOfStep(String table, String found, String older) {
    String fix = "put the newer " + older + " back, or " + Refusal.refill(List.of(table));
    return Cause.STORAGE.refusal(found, fix).about(table);
  }

  /** Whether a table that ends at this commit still lacks the file groups of those details. */
  public boolean precedes(TableInfo table) {
    return table.since() != null && instant.compareTo(table.since()) < 0;
  }
}
