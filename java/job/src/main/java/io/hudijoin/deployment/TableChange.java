package io.hudijoin.deployment;

import io.hudijoin.deployment.TableAction.Action;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.SchemaChange;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.rows.DateMarks;
import io.hudijoin.hudi.rows.FloatDigits;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import java.util.Objects;

/**
 * A deployed table, held against its plan of today.
 *
 * @param edited whether its author has changed its query
 * @param due what has made it miss changes, or null
 * @param forced why it must be refilled whatever its query, or null
 */
record TableChange(
    Plan.Table table, Deployment.Table was, boolean edited, Failure due, String forced) {
  /** Whether a refill must load a table beside its old rows, where no reader sees it. */
  static boolean needsReplacement(Plan.Table table) {
    String mark = TableInfo.planned(table.write().path()).softDelete();
    return table.loadsInSteps()
        || mark != null && !mark.equals(table.write().softDelete())
        || !columns(table).onlyAdds()
        || !DateMarks.areComplete(table.write().path())
        || Replacement.isUnderWay(table.write().path());
  }

  /**
   * Whether readers cannot follow a refill, although the table asks for no other buckets or layout.
   * The digits of a float choose its bucket, and one column must mark deleted rows on both sides of
   * a replacement.
   */
  static boolean movesRows(Plan.Table table) {
    TableInfo info = TableInfo.planned(table.write().path());
    boolean differs =
        info.schema().hasFloatInKey() && info.floatDigits() != FloatDigits.SHORTEST
            || !Objects.equals(info.softDelete(), table.write().softDelete());
    return differs && needsReplacement(table)
        || Replacement.isUnderWay(table.write().path()) && info.since().equals(info.rearranged());
  }

  /** Rejected records come from the sources of other tables, which would not give them again. */
  static boolean canRefill(Plan.Table table) {
    return table.nodes(Node.Rejects.class).isEmpty();
  }

  /**
   * @param asked whether the user has asked for a refill
   * @param knowsServers whether its MySQL servers are those that the job has read
   */
  TableAction verdict(boolean asked, boolean knowsServers) {
    Deployment.Table now = Deployment.Table.of(table, null);
    if (!asked && due == null && forced == null && goesOn()) {
      return Action.RESUME.because(null);
    } else if (!canRefill(table)) {
      String found = "Table %s holds rejected records, which cannot be read again.";
      return TableAction.refused(Cause.JOB_CHANGED, found.formatted(table.name()));
    } else if (asked || !now.swapsSourceOf(was)) {
      return Action.REFILL.because(asked ? "A refill was asked for." : reason());
    } else if (!edited && !knowsServers) {
      String found =
          "Table %s was read from another MySQL server. GTIDs do not show that this one has all"
              + " that the job has read, so it may be an empty replica.";
      return TableAction.refused(Cause.SOURCE_REPLACED, found.formatted(table.name()), true);
    }
    String found =
        "The job's saved state does not fit its table %s any more.\n  was: %s\n  now: %s";
    return TableAction.refused(
        Cause.JOB_CHANGED, found.formatted(table.name(), was.shape(), now.shape()), true);
  }

  private boolean goesOn() {
    String path = table.write().path();
    TableInfo info = TableInfo.planned(path);
    // A run may have begun a replacement, and been killed before it could note that.
    return info.schema().storesAs(table.input().schema())
        && Objects.equals(info.softDelete(), table.write().softDelete())
        && table.hasShape(was.shape())
        && (!Replacement.isUnderWay(path) || info.since().equals(was.refilledSince()));
  }

  private String reason() {
    if (forced != null) {
      return forced;
    } else if (due != null) {
      return was.paused() == null ? due.found() : "It was paused, and can go on.";
    }
    String mark = table.write().softDelete();
    if (mark != null && !mark.equals(TableInfo.planned(table.write().path()).softDelete())) {
      return "It gains %s, which marks deleted rows.".formatted(mark);
    }
    return edited ? "Its query has changed." : columns(table).reason();
  }

  private static SchemaChange columns(Plan.Table table) {
    return new SchemaChange(
        TableInfo.planned(table.write().path()).schema(), table.input().schema());
  }
}
