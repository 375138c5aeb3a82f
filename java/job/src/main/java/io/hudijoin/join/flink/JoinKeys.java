package io.hudijoin.join.flink;

import io.hudijoin.join.Key;
import io.hudijoin.plan.Term;
import io.hudijoin.row.Collation;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/**
 * Encodes columns of a row as a {@link Key}. A number has the same bytes whatever its column's
 * type, as MySQL compares it by value. Keys are in saved state, so the encoding cannot change. Not
 * thread-safe.
 */
final class JoinKeys {
  private static final int ZERO = 0x80;
  private static final int OTHER_NUMBER = 0xFF;

  private final Rows rows;
  private final int[] positions;
  private final Collation[] collations;
  private byte[] buffer = new byte[64];
  private int size;

  /** Keys that are equal where MySQL finds the columns equal. */
  JoinKeys(Schema schema, List<Term> terms) {
    rows = new Rows(schema.columns());
    positions = schema.positions(terms.stream().map(Term::column).toList());
    collations =
        terms.stream()
            .map(
                term ->
                    term.collation() == null
                        ? Collation.EXACT
                        : Collation.named(term.collation()).orElseThrow())
            .toArray(Collation[]::new);
  }

  /** Keys that differ for any two rows that differ in their primary key. */
  static JoinKeys identity(Schema schema) {
    return new JoinKeys(schema, schema.key().stream().map(name -> new Term(name, null)).toList());
  }

  /** Null if any column is NULL, which equals nothing. */
  Key of(RowData row) {
    size = 0;
    for (int i = 0; i < positions.length; i++) {
      Object value = rows.get(row, positions[i]);
      if (value == null) {
        return null;
      } else if (value instanceof Number number) {
        putNumber(number.longValue());
      } else if (value instanceof StringData text) {
        putBytes(collations[i].weigh(text.toBytes()));
      } else if (value instanceof DecimalData decimal) {
        putDecimal(decimal.toBigDecimal().stripTrailingZeros());
      } else if (value instanceof TimestampData time) {
        putNumber(Rows.micros(time));
      } else if (value instanceof Boolean flag) {
        putNumber(flag ? 1 : 0);
      } else {
        putBytes((byte[]) value);
      }
    }
    return new Key(Arrays.copyOf(buffer, size));
  }

  /** A byte for sign and length, then the significant bytes, so that keys sort as numbers do. */
  private void putNumber(long value) {
    int length =
        (Long.SIZE - Long.numberOfLeadingZeros(value < 0 ? ~value : value) + 7) / Byte.SIZE;
    reserve(1 + length);
    buffer[size++] = (byte) (value < 0 ? ZERO - 1 - length : ZERO + length);
    for (int i = length - 1; i >= 0; i--) {
      buffer[size++] = (byte) (value >> (i * Byte.SIZE));
    }
  }

  private void putDecimal(BigDecimal value) {
    if (value.scale() <= 0 && value.toBigInteger().bitLength() < Long.SIZE) {
      putNumber(value.longValue());
    } else {
      reserve(1);
      buffer[size++] = (byte) OTHER_NUMBER;
      putBytes(value.toPlainString().getBytes(StandardCharsets.US_ASCII));
    }
  }

  private void putBytes(byte[] bytes) {
    putNumber(bytes.length);
    reserve(bytes.length);
    System.arraycopy(bytes, 0, buffer, size, bytes.length);
    size += bytes.length;
  }

  private void reserve(int more) {
    if (size + more > buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * (size + more));
    }
  }
}
