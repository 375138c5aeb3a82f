package io.hudijoin.hudi.rows;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.row.ZeroDate;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/**
 * Gives the stored rows of a table the columns that a refill has, since no source has the deleted
 * ones any more. A new column is NULL, and a type can change where it holds every old value. Not
 * thread-safe.
 */
public final class KeptRows {

  private final Schema stored;
  private final Schema next;
  private final int mark;
  private final int[] origins;
  private final Rows from;
  private final Rows to;

  /** There must be no {@link #obstacle}. */
  public KeptRows(TableInfo old, Schema next) {
    stored = old.stored().schema();
    this.next = next;
    mark = old.softDelete() == null ? -1 : stored.columns().size() - 1;
    origins = old.schema().positions(next.names());
    from = new Rows(stored.columns());
    to = new Rows(next.columns());
  }

  /** Why rows of one schema cannot be kept under another, as it reads after "since". */
  public static Optional<String> obstacle(Schema old, Schema next) {
    if (!Set.copyOf(old.key()).equals(Set.copyOf(next.key()))) {
      return Optional.of("its key changes from %s to %s".formatted(old.key(), next.key()));
    }
    for (Column now : next.columns()) {
      Column was = old.names().contains(now.name()) ? old.column(now.name()) : now;
      if (widening(was, now) == null) {
        return Optional.of("%s becomes %s".formatted(was, now));
      } else if (was.nullable() && !now.nullable() && next.key().contains(now.name())) {
        return Optional.of("%s in its key can no longer be NULL".formatted(now.name()));
      }
    }
    return Optional.empty();
  }

  public boolean isMarked(RowData row) {
    return mark >= 0 && Boolean.TRUE.equals(from.get(row, mark));
  }

  /** As an upsert. */
  public RowData convert(RowData row) {
    Object[] values = new Object[origins.length];
    for (int i = 0; i < values.length; i++) {
      Object value = origins[i] < 0 ? null : from.get(row, origins[i]);
      if (value != null) {
        values[i] = widening(stored.columns().get(origins[i]), next.columns().get(i)).apply(value);
      }
    }
    return to.row(values, false);
  }

  /** Null if some value would not fit. */
  private static UnaryOperator<Object> widening(Column was, Column now) {
    Kind kind = was.kind();
    boolean exact = was.holdsExactNumbers();
    if (now.kind() == Kind.DECIMAL) {
      return exact && now.scale() >= was.scale() && now.wholeDigits() >= was.wholeDigits()
          ? value -> DecimalData.fromBigDecimal(number(value), now.precision(), now.scale())
          : null;
    } else if (kind == now.kind()) {
      boolean fits =
          kind != Kind.ARRAY || was.element().collated(null).equals(now.element().collated(null));
      return fits ? value -> value : null;
    }
    return switch (now.kind()) {
      case INT -> kind == Kind.BOOLEAN ? value -> (Boolean) value ? 1 : 0 : null;
      case BIGINT -> kind == Kind.INT ? value -> ((Number) value).longValue() : null;
      case DOUBLE ->
          kind == Kind.INT || kind == Kind.FLOAT ? value -> ((Number) value).doubleValue() : null;
      case STRING -> exact ? value -> StringData.fromString(number(value).toPlainString()) : null;
      case DATETIME -> kind == Kind.DATE ? value -> midnight(value, was, now) : null;
      default -> null;
    };
  }

  private static BigDecimal number(Object value) {
    return value instanceof DecimalData decimal
        ? decimal.toBigDecimal()
        : BigDecimal.valueOf(((Number) value).longValue());
  }

  private static Object midnight(Object day, Column was, Column now) {
    ZeroDate zero = ZeroDate.of(day, was);
    return zero != null
        ? zero.in(now)
        : TimestampData.fromEpochMillis(TimeUnit.DAYS.toMillis((Integer) day));
  }
}
