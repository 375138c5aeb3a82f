package io.hudijoin.source.mysql.server;

import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.error.Cause;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.source.mysql.statement.Tokens;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.regex.Pattern;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/**
 * Reads one column as the text that MySQL prints, so that no driver has a say in its value. It
 * shares no code with the job's own decoding, whose faults verify must be able to find.
 */
record MySqlValue(SourceColumn source, Column column, int position) {
  private static final int DATE_LENGTH = "0000-00-00".length();
  private static final Pattern ZERO_DATE = Pattern.compile("[-0 :.]+");
  private static final int SECONDS_PER_MINUTE = 60;

  static MySqlValue of(SourceColumn source, Schema schema) {
    int position = schema.names().indexOf(source.name());
    return new MySqlValue(source, schema.columns().get(position), position);
  }

  String sql() {
    String name = Tokens.quote(source.name());
    return switch (column.kind()) {
      case BOOLEAN, INT, BIGINT -> name + " + 0";
      // A FLOAT is printed with six digits, and a DOUBLE(M,D) with D.
      case FLOAT, DOUBLE -> name + " * 1e0";
      case DATE, DATETIME, TIMESTAMP, TIME -> "CAST(" + name + " AS CHAR)";
      case DECIMAL, STRING, BYTES -> name;
      default -> throw new IllegalStateException("MySQL has no " + column.kind());
    };
  }

  /** Flink's internal value, or null. */
  Object read(ResultSet row, int index) throws SQLException {
    byte[] bytes = row.getBytes(index);
    if (bytes == null) {
      return null;
    }
    return switch (column.kind()) {
      case BOOLEAN -> row.getLong(index) != 0;
      case INT -> row.getInt(index);
      case BIGINT -> row.getLong(index);
      case FLOAT -> (float) Double.parseDouble(ascii(bytes));
      case DOUBLE -> Double.parseDouble(ascii(bytes));
      case DECIMAL ->
          DecimalData.fromBigDecimal(
              new BigDecimal(ascii(bytes)), column.precision(), column.scale());
      case STRING ->
          StringData.fromString(
              source.dataType().equals("decimal")
                  ? new BigDecimal(ascii(bytes)).toPlainString()
                  : row.getString(index));
      case BYTES -> bytes;
      case DATE, DATETIME, TIMESTAMP -> moment(ascii(bytes));
      case TIME -> micros(ascii(bytes));
      default -> throw new IllegalStateException("MySQL has no " + column.kind());
    };
  }

  private static String ascii(byte[] bytes) {
    return new String(bytes, StandardCharsets.US_ASCII);
  }

  private Object moment(String text) {
    if (ZERO_DATE.matcher(text).matches()) {
      return ZeroDate.SURE.in(column);
    }
    try {
      LocalDate day = LocalDate.parse(text.substring(0, DATE_LENGTH));
      if (column.kind() == Kind.DATE) {
        return (int) day.toEpochDay();
      }
      boolean dayAlone = text.length() == DATE_LENGTH;
      LocalTime time =
          dayAlone ? LocalTime.MIDNIGHT : LocalTime.parse(text.substring(DATE_LENGTH + 1));
      return TimestampData.fromLocalDateTime(day.atTime(time));
    } catch (DateTimeException e) {
      throw Cause.BAD_ROW.refusal(
          "MySQL holds %s in a column %s, which is no date.".formatted(text, source.name()),
          "correct it in MySQL, and run verify again.");
    }
  }

  private static long micros(String time) {
    String[] parts = time.replace("-", "").split(":");
    long minutes = Long.parseLong(parts[0]) * SECONDS_PER_MINUTE + Long.parseLong(parts[1]);
    long micros =
        new BigDecimal(parts[2])
            .add(BigDecimal.valueOf(minutes * SECONDS_PER_MINUTE))
            .movePointRight(Column.MICROS)
            .longValueExact();
    return time.startsWith("-") ? -micros : micros;
  }
}
