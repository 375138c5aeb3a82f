package io.hudijoin.row;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;

/** Columns of every kind, and values for them. */
public final class RandomRows {
  private RandomRows() {}

  public static List<Column> columns(Random random, String prefix, int count) {
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      columns.add(column(random, prefix + i, Kind.values()[random.nextInt(Kind.values().length)]));
    }
    return columns;
  }

  public static Object[] values(Random random, List<Column> columns) {
    return columns.stream().map(column -> value(random, column)).toArray();
  }

  private static Column column(Random random, String name, Kind kind) {
    return switch (kind) {
      case DECIMAL -> new Column(name, kind, 2 + random.nextInt(37), random.nextInt(3), null);
      case ARRAY -> {
        Kind element = List.of(Kind.INT, Kind.STRING, Kind.DECIMAL).get(random.nextInt(3));
        yield Column.arrayOf(column(random, name, element));
      }
      default -> Column.of(name, kind);
    };
  }

  private static Object value(Random random, Column column) {
    if (random.nextInt(5) == 0) {
      return null;
    }
    byte[] bytes = new byte[random.nextInt(20)];
    random.nextBytes(bytes);
    return switch (column.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case INT -> random.nextInt();
      case DATE -> random.nextInt(-100_000, 100_000);
      case BIGINT, TIME -> random.nextLong();
      case FLOAT -> random.nextFloat() - 0.5f;
      case DOUBLE -> random.nextGaussian();
      case DECIMAL -> {
        BigInteger digits = new BigInteger(random.nextInt(3 * column.precision()), random);
        BigDecimal number =
            new BigDecimal(random.nextBoolean() ? digits : digits.negate(), column.scale());
        yield DecimalData.fromBigDecimal(number, column.precision(), column.scale());
      }
      case STRING -> StringData.fromString("aü€".repeat(7).substring(bytes.length + 2));
      case BYTES -> bytes;
      case DATETIME, TIMESTAMP -> Rows.timestamp(random.nextLong() >> 12);
      case ARRAY ->
          new GenericArrayData(
              Stream.generate(() -> value(random, column.element()))
                  .limit(random.nextInt(4))
                  .toArray());
    };
  }
}
