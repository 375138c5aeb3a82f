package io.hudijoin.hudi;

import io.hudijoin.codec.Json;
import io.hudijoin.hudi.rows.DateMarks;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.hudi.write.Repartitioning;
import io.hudijoin.hudi.write.TableCleaner;
import java.io.IOException;

/**
 * New file groups that are loaded beside a table's old ones, and take their place in one replace
 * commit. All their files are written under that commit's instant, so until then no reader sees
 * them. The new rows may have other types, another key, other buckets and another layout.
 *
 * <p>No write changes both hoodie.properties and the timeline, so readers must be right between the
 * two. A merge-on-read reader takes the files of either type, so the table is called that from the
 * start, and copy-on-write only after the commit. For partitions, see {@link Repartitioning}.
 */
public final class Replacement {
  private Replacement() {}

  /**
   * It supersedes any that was under way. Nothing may be writing the table.
   *
   * @param rearranges see {@link TableInfo#rearranged}
   */
  public static void begin(String path, TableInfo wanted, boolean rearranges) throws IOException {
    settle(path);
    TableSpec old = TableSpec.forReading(path, TableInfo.find(path).orElseThrow());
    Timeline timeline = new Timeline(old);
    timeline.keepTimeRising(System.currentTimeMillis());
    new Compactions(old).discard();
    new TableCleaner(old).finishPending();
    TableInfo next = wanted.replacing(old.info(), timeline.newInstant(), rearranges);
    Json.writeSynced(TableInfo.nextFile(path), next);
    if (old.info().layout().copyOnWrite() && !next.layout().copyOnWrite()) {
      TableCreator.allowLogFiles(path);
    }
    new Timeline(TableSpec.forReading(path, next)).open(next.since());
  }

  public static boolean isUnderWay(String path) {
    return TableInfo.nextFile(path).exists() && !isComplete(path, TableInfo.planned(path));
  }

  /** Brings the table's details in line with a replace commit, if there has been one. */
  public static void settle(String path) throws IOException {
    if (TableInfo.nextFile(path).exists() && !isUnderWay(path)) {
      TableInfo next = TableInfo.planned(path);
      TableCreator.describe(path, next);
      Repartitioning.finish(TableSpec.forReading(path, next));
      DateMarks.begin(path);
      Json.writeSynced(TableInfo.file(path), next);
      TableInfo.nextFile(path).delete();
    }
  }

  static boolean isComplete(String path, TableInfo next) {
    // A kill may have left the table half discarded.
    return TableCreator.isWhole(path)
        && TableClient.meta(path)
            .getActiveTimeline()
            .filterCompletedInstants()
            .containsInstant(next.since());
  }
}
