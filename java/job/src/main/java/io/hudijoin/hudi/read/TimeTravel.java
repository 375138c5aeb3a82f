package io.hudijoin.hudi.read;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableSpec;
import java.io.IOException;
import java.util.Comparator;
import org.apache.hudi.avro.model.HoodieActionInstant;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.CleanerUtils;

/** Finds the write whose rows a table had at an earlier time, if its files are all still there. */
final class TimeTravel {
  private TimeTravel() {}

  /**
   * The write with that instant, or else the last that was complete then.
   *
   * @param time as the timeline spells it
   */
  static HoodieInstant writeAt(TableClient connection, String time) throws IOException {
    TableSpec table = connection.spec();
    HoodieTimeline all = ExternalTable.reload(connection.meta());
    HoodieTimeline writes = connection.writes(all);
    HoodieInstant write =
        writes
            .getInstantsAsStream()
            .filter(
                each ->
                    each.requestedTime().equals(time)
                        || connection.completion(each).compareTo(time) <= 0)
            .max(Comparator.comparing(connection::completion))
            .orElseThrow(() -> gone(table, time, "it keeps no commit that old"));
    String since = table.info().since();
    if (since != null && write.requestedTime().compareTo(since) < 0) {
      throw gone(table, time, "it got another key or type of a column at " + since);
    }
    if (!write.equals(writes.lastInstant().get()) && isCleaned(connection, all, write)) {
      throw gone(table, time, "the files of that commit may have been cleaned");
    }
    return write;
  }

  /** A cleaned file group looks like an empty one, so the cleaner's own record is asked. */
  private static boolean isCleaned(TableClient connection, HoodieTimeline all, HoodieInstant write)
      throws IOException {
    HoodieInstant clean = all.getCleanerTimeline().lastInstant().orElse(null);
    if (clean == null || clean.requestedTime().compareTo(write.requestedTime()) < 0) {
      return false;
    }
    HoodieActionInstant kept =
        CleanerUtils.getCleanerPlan(connection.meta(), clean).getEarliestInstantToRetain();
    // A cleaner that counts versions of files names no commit.
    return kept == null
        || kept.getTimestamp().isEmpty()
        || kept.getTimestamp().compareTo(write.requestedTime()) > 0;
  }

  private static Refusal gone(TableSpec table, String time, String why) {
    return table.refusal(
        Cause.HISTORY_LOST,
        "The table %s cannot be read as of %s: %s.".formatted(table.path(), time, why),
        "give a later time. A table that hudijoin writes keeps its past for as long as retain=.");
  }
}
