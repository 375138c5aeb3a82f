package io.hudijoin.hudi.rows;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.hudi.index.bucket.BucketIdentifier;

/**
 * Gives each row its record key and bucket, and gives a delete's record key back as a row.
 *
 * <p>Ordinary values are spelt as Hudi's key generators spell them: the value alone, or {@code
 * a:1,b:2}. Hudi escapes nothing, so we do: in a composite key {@code %} and the comma become
 * {@code %25} and {@code %2C}. The empty string is {@code __empty__}, and a value that reads like
 * that gets one more underscore in front. So it is with NULL and {@code __null__}, but only in a
 * column that may hold NULL. Not thread-safe.
 */
public final class RecordKeys implements Serializable {
  private static final String EMPTY = "__empty__";
  private static final String NULL = "__null__";
  private static final Pattern LIKE_EMPTY = Pattern.compile("_*" + EMPTY);
  private static final Pattern LIKE_EITHER = Pattern.compile("_*(" + EMPTY + "|" + NULL + ")");

  /** Where a row belongs. */
  public record Place(String recordKey, int bucket) {}

  private final Schema schema;
  private final int buckets;
  private final FloatDigits digits;
  private final int[] positions;
  private final Rows rows;

  public RecordKeys(TableInfo table) {
    schema = table.schema();
    buckets = table.buckets();
    digits = table.floatDigits();
    positions = schema.positions(schema.key());
    rows = new Rows(schema.columns());
  }

  public Place place(RowData row) {
    List<String> parts = new ArrayList<>(positions.length);
    StringJoiner key = new StringJoiner(",");
    for (int position : positions) {
      Column column = schema.columns().get(position);
      Object value = rows.get(row, position);
      boolean isNull = value == null && column.nullable();
      String text = isNull ? NULL : spell(value, column, digits);
      parts.add(text);
      if (text.isEmpty()) {
        text = EMPTY;
      } else if (!isNull && readsAsMark(text, column)) {
        text = "_" + text;
      }
      key.add(
          positions.length == 1
              ? text
              : column.name() + ":" + text.replace("%", "%25").replace(",", "%2C"));
    }
    return new Place(key.toString(), BucketIdentifier.getBucketId(parts, buckets));
  }

  public RowData deleteOf(String recordKey) {
    String[] parts = positions.length == 1 ? new String[] {recordKey} : recordKey.split(",");
    Object[] values = new Object[schema.columns().size()];
    for (int i = 0; i < positions.length; i++) {
      String text = parts[i];
      if (positions.length > 1) {
        text = text.substring(text.indexOf(':') + 1).replace("%2C", ",").replace("%25", "%");
      }
      Column column = schema.columns().get(positions[i]);
      if (readsAsMark(text, column)) {
        text = text.equals(NULL) ? null : text.equals(EMPTY) ? "" : text.substring(1);
      }
      values[positions[i]] = text == null ? null : parse(text, column);
    }
    return rows.row(values, true);
  }

  private static boolean readsAsMark(String text, Column column) {
    return text.endsWith("__")
        && (column.nullable() ? LIKE_EITHER : LIKE_EMPTY).matcher(text).matches();
  }

  static String spell(Object value, Column column, FloatDigits digits) {
    return switch (column.kind()) {
      case BOOLEAN, INT, BIGINT, STRING, TIME -> value.toString();
      case FLOAT, DOUBLE -> FloatDigits.spell((Number) value, digits);
      case DECIMAL -> ((DecimalData) value).toBigDecimal().toPlainString();
      case BYTES -> HexFormat.of().formatHex((byte[]) value);
      case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
      case DATETIME, TIMESTAMP -> Long.toString(Rows.micros((TimestampData) value));
      default -> throw new IllegalStateException("No key holds " + column);
    };
  }

  private static Object parse(String text, Column column) {
    return switch (column.kind()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INT -> Integer.valueOf(text);
      case BIGINT, TIME -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL ->
          DecimalData.fromBigDecimal(new BigDecimal(text), column.precision(), column.scale());
      case STRING -> StringData.fromString(text);
      case BYTES -> HexFormat.of().parseHex(text);
      case DATE -> (int) LocalDate.parse(text).toEpochDay();
      case DATETIME, TIMESTAMP -> Rows.timestamp(Long.parseLong(text));
      default -> throw new IllegalStateException("No key holds " + column);
    };
  }
}
