package org.apache.flink.cdc.connectors.mysql.source.utils;

import io.debezium.jdbc.JdbcConnection;
import io.debezium.relational.TableId;
import io.hudijoin.source.mysql.snapshot.Chunks;
import io.hudijoin.source.mysql.statement.Tokens;

/**
 * Takes the place of Flink CDC's class of this name, since our jar comes first on the class path.
 * That one cuts by the first column of a key, and leaves text and bytes for Java to compare.
 */
public final class StatementUtils {
  private StatementUtils() {}

  public static Object[] queryMinMax(JdbcConnection jdbc, TableId table, String column) {
    return Chunks.of(jdbc, table).range();
  }

  public static long queryApproximateRowCnt(JdbcConnection jdbc, TableId table) {
    return Chunks.of(jdbc, table).estimatedRows();
  }

  public static Object queryNextChunkMax(
      JdbcConnection jdbc, TableId table, String column, int rows, Object start) {
    return Chunks.of(jdbc, table).next(start);
  }

  /** Is asked if a bound came twice, as it can when MySQL sorts long keys by their start. */
  public static Object queryMin(JdbcConnection jdbc, TableId table, String column, Object bound) {
    return null;
  }

  public static String quote(String name) {
    return Tokens.quote(name);
  }

  public static String quote(TableId table) {
    return table.toQuotedString('`');
  }
}
