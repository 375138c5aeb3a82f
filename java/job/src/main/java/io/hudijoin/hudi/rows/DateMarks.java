package io.hudijoin.hudi.rows;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.row.Column;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.storage.Location;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells what a NULL in a column of dates stands for, since a zero date is stored as one too.
 *
 * <p>Before a writer first gives a column a zero date, or a NULL, it leaves an empty file whose
 * name says so and has the instant. A row's commit time then tells which it can be. Not
 * thread-safe.
 */
public final class DateMarks {
  private static final String ZERO = "zero-";
  private static final String NULL = "null-";
  private static final String FROM_THE_START = "complete";

  private final Location folder;
  private final Map<String, String> since = new HashMap<>();
  private String listedFor = "";

  public DateMarks(String table) {
    folder = folder(table);
  }

  /** False for a table that may hold zero dates from before hudijoin marked them. */
  public static boolean areComplete(String table) {
    return folder(table).resolve(FROM_THE_START).exists();
  }

  /** For a table that has no rows yet, or only those of a replacement. */
  public static void begin(String table) {
    folder(table).resolve(FROM_THE_START).write(new byte[0], true);
  }

  /** Must come before the value is written. */
  public void note(Object value, Column column, String instant) {
    ZeroDate zero = ZeroDate.of(value, column);
    if (zero != null) {
      mark(ZERO + column.name(), instant);
    }
    if (value == null || zero == ZeroDate.OR_NULL) {
      mark(NULL + column.name(), instant);
    }
  }

  /** What was written where a row of a completed commit has NULL. */
  Object behindNull(Column column, String instant) {
    if (instant.compareTo(listedFor) > 0) {
      list();
      listedFor = instant;
    }
    if (!has(ZERO + column.name(), instant)) {
      return null;
    }
    return (has(NULL + column.name(), instant) ? ZeroDate.OR_NULL : ZeroDate.SURE).in(column);
  }

  private void mark(String what, String instant) {
    if (!has(what, instant)) {
      list();
    }
    if (!has(what, instant)) {
      folder.resolve(instant + "-" + what).write(new byte[0], true);
      since.put(what, instant);
    }
  }

  private boolean has(String what, String instant) {
    String first = since.get(what);
    return first != null && first.compareTo(instant) <= 0;
  }

  private void list() {
    for (String name : folder.names()) {
      String[] parts = name.split("-", 2);
      if (parts.length == 2) {
        since.merge(parts[1], parts[0], (one, other) -> one.compareTo(other) < 0 ? one : other);
      }
    }
  }

  private static Location folder(String table) {
    return TableInfo.folder(table).resolve("dates");
  }
}
