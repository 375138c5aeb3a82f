package io.hudijoin.hudi;

import io.hudijoin.codec.Json;
import io.hudijoin.hudi.rows.FloatDigits;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.row.Schema;
import java.io.IOException;

/**
 * New file groups that are loaded beside a table's old ones, and take their place in one replace
 * commit. All their files are written under that commit's instant, so until then no reader sees
 * them. The new rows may have other types and another key.
 */
public final class Replacement {
  private Replacement() {}

  /** It supersedes any that was under way. Nothing may be writing the table. */
  public static void begin(String path, Schema schema) throws IOException {
    settle(path);
    TableSpec old = TableSpec.forReading(path, TableInfo.find(path).orElseThrow());
    Timeline timeline = new Timeline(old);
    timeline.keepTimeRising(System.currentTimeMillis());
    new Compactions(old).discard();
    FloatDigits digits = schema.hasFloatInKey() ? FloatDigits.SHORTEST : null;
    TableInfo next = old.info().with(schema, digits, timeline.newInstant());
    Json.writeSynced(TableInfo.nextFile(path), next);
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
