package io.hudijoin.deployment;

import com.fasterxml.jackson.annotation.JsonValue;
import io.hudijoin.error.Cause;
import java.util.Locale;

/**
 * What the next run does with a table.
 *
 * @param reason a sentence for the job's author, or null
 * @param cause null unless the run is refused
 */
public record TableAction(Action action, String reason, Cause cause) {
  static TableAction refused(Cause cause, String reason) {
    return new TableAction(Action.NEEDS_REBUILD, reason, cause);
  }

  public enum Action {
    /** The job has no saved state. */
    CREATE,
    RESUME,
    /** The table is new to a job that has saved state. */
    BACKFILL,
    /** The table keeps its rows, while all of them are written again from new sources. */
    REFILL,
    /** As the user asked. */
    REBUILD,
    /** The run is refused. */
    NEEDS_REBUILD,
    /** The job no longer writes the table, whose files stay. */
    LEAVE;

    @JsonValue
    String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    TableAction because(String reason) {
      return new TableAction(this, reason, null);
    }

    boolean keepsRows() {
      return this == RESUME || this == REFILL;
    }
  }
}
