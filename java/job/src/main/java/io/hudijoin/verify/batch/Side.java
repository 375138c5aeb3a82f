package io.hudijoin.verify.batch;

import io.hudijoin.row.Column;
import io.hudijoin.row.Content;
import io.hudijoin.row.Kind;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.verify.copy.KeySpelling;
import io.hudijoin.verify.copy.Packer;
import io.hudijoin.verify.copy.Scratch.Space;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.table.data.StringData;

/** One input of a join, with indexes that are built when first needed. */
final class Side {
  /**
   * A join column.
   *
   * @param asNumber whether its text or bytes must be read as a number to compare it
   * @param collation null if values that differ never join
   * @param telling whether it keeps apart all that a key of its table does
   */
  record Term(int position, Column column, boolean asNumber, Collation collation, boolean telling) {
    /** {@code collationName} is null unless it is compared with the other as text. */
    static Term of(Heading side, Column column, Column other, String collationName) {
      boolean asNumber =
          (column.contains(Content.Type.BIT) || column.contains(Content.Type.DECIMAL))
              && !column.content().equals(other.content())
              && (other.kind() != Kind.STRING || other.contains(Content.Type.DECIMAL));
      Collation collation =
          Collation.named(collationName).filter(each -> each != Collation.EXACT).orElse(null);
      boolean telling = collation == null || collationName.equals(column.collation());
      return new Term(side.position(column.name()), column, asNumber, collation, telling);
    }

    Object comparable(Object value) {
      if (asNumber) {
        return value instanceof byte[] bits
            ? new BigDecimal(new BigInteger(1, bits))
            : new BigDecimal(value.toString());
      }
      return collation != null && value instanceof StringData text
          ? collation.weigh(text.toBytes())
          : value;
    }
  }

  final BatchRelation input;

  /** Whether its rows without a partner are in the result. */
  final boolean kept;

  private final List<Term> terms;
  private final Supplier<Space> spaces;
  private final Packer packer;
  private Space byKey;
  private Space byJoinKey;

  Side(BatchRelation input, boolean kept, List<Term> terms, Supplier<Space> spaces) {
    this.input = input;
    this.kept = kept;
    this.terms = terms;
    this.spaces = spaces;
    packer = input.heading().packer();
  }

  byte[] key(Object[] row) {
    return packer.key(row);
  }

  /** Null if the row can have no partner. */
  byte[] joinKey(Object[] row) {
    for (Term term : terms) {
      Object value = row[term.position];
      if (value == null || ZeroDate.of(value, term.column) == ZeroDate.OR_NULL) {
        return null;
      }
    }
    Object[] values = new Object[terms.size()];
    Arrays.setAll(values, i -> terms.get(i).comparable(row[terms.get(i).position]));
    return KeySpelling.of(values);
  }

  /** Null if there is no such row. */
  Object[] row(byte[] key) {
    if (byKey == null) {
      byKey = spaces.get();
      input.forEach(row -> byKey.put(key(row), packer.pack(row)));
    }
    byte[] row = byKey.get(key);
    return row == null ? null : packer.unpack(row);
  }

  /** Gives the rows that have a join key, and returns whether there are any. */
  boolean matching(byte[] joinKey, Consumer<Object[]> action) {
    if (byJoinKey == null) {
      byJoinKey = spaces.get();
      input.forEach(this::index);
    }
    return joinKey != null
        && byJoinKey.forEach(joinKey, (key, row) -> action.accept(packer.unpack(row))) > 0;
  }

  /**
   * The key that a partner of the other side's row would have if it were spelt alike. Null unless
   * the join columns hold the whole key, and both sides have one way to spell it.
   */
  byte[] keyOfPartner(Side other, Object[] row) {
    List<Object> joined = terms.stream().map(this::origin).toList();
    List<Object> values = new ArrayList<>();
    for (Object origin : input.heading().key()) {
      int place = joined.indexOf(origin);
      if (place < 0 || terms.get(place).asNumber || other.terms.get(place).asNumber) {
        return null;
      }
      values.add(row[other.terms.get(place).position]);
    }
    return KeySpelling.of(values.toArray());
  }

  /** Whether no two rows can have one join key. */
  boolean isUnique() {
    Heading heading = input.heading();
    List<Object> telling = terms.stream().filter(Term::telling).map(this::origin).toList();
    return telling.containsAll(heading.key())
        || heading.uniques().stream().anyMatch(telling::containsAll);
  }

  /** Whether values that differ never join. */
  boolean isExact() {
    return terms.stream().allMatch(term -> term.collation == null);
  }

  private Object origin(Term term) {
    return input.heading().fields().get(term.position).origin();
  }

  private void index(Object[] row) {
    byte[] joinKey = joinKey(row);
    if (joinKey != null) {
      byJoinKey.put(ArrayUtils.addAll(joinKey, key(row)), packer.pack(row));
    }
  }
}
