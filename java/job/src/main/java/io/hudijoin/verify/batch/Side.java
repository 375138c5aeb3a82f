package io.hudijoin.verify.batch;

import io.hudijoin.row.Column;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.verify.batch.Scratch.Space;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One input of a join, with indexes that are built when first needed. */
final class Side {
  private final BatchRelation input;
  private final int[] on;
  private final List<Column> columns;
  private final boolean[] asNumber;
  private final List<String> collationNames;
  private final Collation[] collations;
  private final Supplier<Space> spaces;
  private final Packer packer;
  private Space byKey;
  private Space byJoinKey;

  /**
   * Joins on some of its columns.
   *
   * @param others the other side's join columns
   * @param collations that of each join column, or null where it is not text
   */
  Side(
      BatchRelation input,
      List<String> on,
      List<Column> others,
      List<String> collations,
      Supplier<Space> spaces) {
    this.input = input;
    this.on = input.heading().positions(on);
    columns = input.heading().columns(on);
    asNumber = new boolean[on.size()];
    for (int i = 0; i < asNumber.length; i++) {
      asNumber[i] = JoinColumns.asNumber(columns.get(i), others.get(i));
    }
    collationNames = collations;
    this.collations =
        collations.stream()
            .map(name -> Collation.named(name).orElse(null))
            .toArray(Collation[]::new);
    this.spaces = spaces;
    packer = input.heading().packer();
  }

  BatchRelation input() {
    return input;
  }

  byte[] key(Object[] row) {
    return packer.key(row);
  }

  /** Null if the row can have no partner. */
  byte[] joinKey(Object[] row) {
    Object[] values = new Object[on.length];
    for (int i = 0; i < on.length; i++) {
      Object value = row[on[i]];
      if (value == null || ZeroDate.of(value, columns.get(i)) == ZeroDate.OR_NULL) {
        return null;
      }
      values[i] = asNumber[i] ? number(value) : value;
    }
    return KeySpelling.of(values, IntStream.range(0, on.length).toArray(), collations);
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
    List<Object> joined = IntStream.of(on).mapToObj(this::origin).toList();
    int[] places = input.heading().key().stream().mapToInt(joined::indexOf).toArray();
    return IntStream.of(places)
            .anyMatch(place -> place < 0 || asNumber[place] || other.asNumber[place])
        ? null
        : KeySpelling.of(row, IntStream.of(places).map(place -> other.on[place]).toArray());
  }

  /** Whether no two rows can have one join key. */
  boolean isUnique() {
    Heading heading = input.heading();
    List<Object> telling =
        IntStream.range(0, on.length)
            .filter(
                i ->
                    isExact(i)
                        || collationNames.get(i).equals(heading.columns().get(on[i]).collation()))
            .mapToObj(i -> origin(on[i]))
            .toList();
    return telling.containsAll(heading.key())
        || heading.uniques().stream().anyMatch(telling::containsAll);
  }

  /** Whether values that differ never join. */
  boolean isExact() {
    return IntStream.range(0, on.length).allMatch(this::isExact);
  }

  private boolean isExact(int term) {
    return collations[term] == null || collations[term] == Collation.EXACT;
  }

  private static BigDecimal number(Object spelt) {
    return spelt instanceof byte[] bits
        ? new BigDecimal(new BigInteger(HexFormat.of().formatHex(bits), 16))
        : new BigDecimal(spelt.toString());
  }

  private Object origin(int position) {
    return input.heading().fields().get(position).origin();
  }

  private void index(Object[] row) {
    byte[] joinKey = joinKey(row);
    if (joinKey != null) {
      byte[] key = key(row);
      byte[] both = Arrays.copyOf(joinKey, joinKey.length + key.length);
      System.arraycopy(key, 0, both, joinKey.length, key.length);
      byJoinKey.put(both, packer.pack(row));
    }
  }
}
