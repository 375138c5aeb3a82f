package io.hudijoin.source.mysql.binlog;

import io.hudijoin.progress.ProgressEntry;
import java.util.Map;
import java.util.Objects;

/** A binlog file and an offset in it as one number that rises as the log grows. */
public final class BinlogPosition {

  /** The key under which an offset has the base of its primary, unless that is 0. */
  static final String BASE = "base";

  private BinlogPosition() {}

  public static long of(String file, long offset) {
    return Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << Integer.SIZE | offset;
  }

  /** Every transaction that ends at or before Debezium's offset has been put out. */
  public static long of(Map<String, ?> debeziumOffset) {
    String file = (String) debeziumOffset.get("file");
    return file.isEmpty()
        ? ProgressEntry.IN_SNAPSHOT
        : base(debeziumOffset) + of(file, ((Number) debeziumOffset.get("pos")).longValue());
  }

  static long base(Map<String, ?> debeziumOffset) {
    return Long.parseLong(Objects.toString(debeziumOffset.get(BASE), "0"));
  }
}
