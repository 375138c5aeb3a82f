package io.hudijoin.verify;

import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;

/** How one table compares. Python's {@code TableComparison} says what the fields mean. */
public record Finding(
    String name,
    long rows,
    long missing,
    long extra,
    long different,
    long unsettled,
    List<Difference> differences,
    boolean compared,
    String remark) {
  /** One key. */
  public record Difference(String kind, Map<String, Object> key, List<String> columns) {
    /** Either row may be null. */
    static Difference of(String kind, Schema schema, Object[] expected, Object[] actual) {
      Object[] one = expected == null ? actual : expected;
      Object[] other = actual == null ? one : actual;
      Map<String, Object> key = new LinkedHashMap<>();
      for (int position : schema.positions(schema.key())) {
        Column column = schema.columns().get(position);
        key.put(column.name(), one[position] == null ? null : spell(one[position], column));
      }
      List<String> columns =
          IntStream.range(0, one.length)
              .filter(i -> !Objects.deepEquals(one[i], other[i]))
              .mapToObj(schema.names()::get)
              .toList();
      return new Difference(kind, key, columns);
    }

    private static Object spell(Object value, Column column) {
      return switch (column.kind()) {
        case BOOLEAN, INT, BIGINT, FLOAT, DOUBLE, TIME -> value;
        case DECIMAL -> ((DecimalData) value).toBigDecimal().toPlainString();
        case BYTES -> "0x" + HexFormat.of().formatHex((byte[]) value);
        case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
        default -> value.toString();
      };
    }
  }

  static Finding notCompared(String name, String why) {
    return new Finding(name, 0, 0, 0, 0, 0, List.of(), false, why);
  }

  public boolean agrees() {
    return missing + extra + different == 0;
  }
}
