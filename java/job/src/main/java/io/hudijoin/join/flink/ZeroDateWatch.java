package io.hudijoin.join.flink;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.storage.Location;
import java.io.Serializable;

/**
 * Stops a join in which a value that is a zero date or NULL, and nobody knows which, could have a
 * partner. Each side posts what it has met and then looks at the other's, so the later sees both.
 *
 * @param join the id of the join
 * @param slot that of a star's arm; 0 for a pair
 */
public record ZeroDateWatch(ProgressStore store, String join, int slot, boolean left)
    implements Serializable {
  /** Posts what this side's join column of that number has held. */
  public void post(int term, ZeroDate zero) {
    Json.writeSynced(file(term, left, zero), true);
  }

  void met(int term, String column, ZeroDate zero) {
    post(term, zero);
    if (file(term, !left, ZeroDate.OR_NULL).exists()
        || zero == ZeroDate.OR_NULL && file(term, !left, ZeroDate.SURE).exists()) {
      String table = join.replaceAll("^join:|/\\d+$", "");
      throw Cause.INVALID_JOB
          .refusal(
              ("Both sides of a join for table %s have zero dates in the join column %s. They match"
                   + " in MySQL, but one side has them from a Hudi table or from saved state, where"
                   + " they cannot be told from NULLs.")
                  .formatted(table, column),
              "join the MySQL tables directly, or leave those rows out of one side with where(\"%s IS NOT NULL\"). Then submit again."
                  .formatted(column))
          .about(table);
    }
  }

  private Location file(int term, boolean ofLeft, ZeroDate zero) {
    return store.file(
        "%s:zero-dates:%d:%d:%s:%s".formatted(join, slot, term, ofLeft ? "left" : "right", zero));
  }
}
