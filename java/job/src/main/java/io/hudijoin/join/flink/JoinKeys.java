package io.hudijoin.join.flink;

import io.hudijoin.operator.rules.Key;
import io.hudijoin.plan.Term;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.row.collation.Collation;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/**
 * Encodes columns of a row as a {@link Key}. An exact number has the same bytes whatever its
 * column's type, as MySQL compares it by value. Keys are in saved state, so the encoding cannot
 * change. Not thread-safe.
 */
final class JoinKeys implements Serializable {
  private static final int NULL = 0x00;
  private static final int ZERO = 0x80;
  private static final int OTHER_NUMBER = 0xFF;

  private final Schema schema;
  private final Rows rows;
  private final List<Term> terms;
  private final Column[] columns;
  private final int[] positions;
  private final transient Collation[] collations;
  private final ZeroDateWatch watch;
  private final boolean isIdentity;
  private final List<Set<ZeroDate>> zerosMet;
  private byte[] buffer = new byte[64];
  private int size;

  /** Keys that are equal where MySQL finds the columns equal. {@code watch} may be null. */
  JoinKeys(Schema schema, List<Term> terms, ZeroDateWatch watch) {
    this(schema, terms, watch, false);
  }

  private JoinKeys(Schema schema, List<Term> terms, ZeroDateWatch watch, boolean isIdentity) {
    this.isIdentity = isIdentity;
    this.schema = schema;
    this.terms = terms;
    this.watch = watch;
    rows = new Rows(schema.columns());
    columns = terms.stream().map(term -> schema.column(term.column())).toArray(Column[]::new);
    zerosMet = terms.stream().<Set<ZeroDate>>map(any -> EnumSet.noneOf(ZeroDate.class)).toList();
    positions = schema.positions(terms.stream().map(Term::column).toList());
    collations =
        terms.stream()
            .map(Term::collation)
            .map(name -> name == null ? Collation.EXACT : Collation.named(name).orElseThrow())
            .toArray(Collation[]::new);
  }

  private Object readResolve() {
    return new JoinKeys(schema, terms, watch, isIdentity);
  }

  /** Keys that differ for any two rows that differ in their primary key. */
  static JoinKeys identity(Schema schema) {
    return new JoinKeys(
        schema,
        schema.key().stream().map(name -> new Term(name, null, false)).toList(),
        null,
        true);
  }

  /** Null if a join column is NULL, which equals nothing. In a primary key it is a value. */
  Key of(RowData row) {
    size = 0;
    for (int i = 0; i < positions.length; i++) {
      Object value = rows.get(row, positions[i]);
      if (value == null && isIdentity) {
        reserve(1);
        buffer[size++] = NULL;
      } else if (value == null || isInDoubt(value, i)) {
        return null;
      } else if (terms.get(i).asNumber()) {
        putDecimal(
            value instanceof byte[] bits
                ? new BigDecimal(new BigInteger(1, bits))
                : new BigDecimal(value.toString()));
      } else if (value instanceof Float || value instanceof Double) {
        putNumber(Double.doubleToLongBits(((Number) value).doubleValue()));
      } else if (value instanceof Number number) {
        putNumber(number.longValue());
      } else if (value instanceof StringData text) {
        putBytes(collations[i].weigh(text.toBytes()));
      } else if (value instanceof DecimalData decimal) {
        putDecimal(decimal.toBigDecimal());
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

  /** Whether a zero date cannot be told from NULL. The watch sees that this makes no difference. */
  private boolean isInDoubt(Object value, int term) {
    ZeroDate zero = watch == null ? null : ZeroDate.of(value, columns[term]);
    if (zero != null && zerosMet.get(term).add(zero)) {
      watch.met(term, terms.get(term).column().replaceFirst("^t\\d+\\.", ""), zero);
    }
    return zero == ZeroDate.OR_NULL;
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

  /** Reads what {@link #putNumber} wrote. Null for a number that no long holds. */
  static Long takeNumber(ByteBuffer key) {
    int first = key.get() & 0xFF;
    if (first == OTHER_NUMBER) {
      return null;
    }
    long value = first < ZERO ? -1 : 0;
    for (int left = first < ZERO ? ZERO - 1 - first : first - ZERO; left > 0; left--) {
      value = value << Byte.SIZE | key.get() & 0xFF;
    }
    return value;
  }

  private void putDecimal(BigDecimal number) {
    BigDecimal value = number.stripTrailingZeros();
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
