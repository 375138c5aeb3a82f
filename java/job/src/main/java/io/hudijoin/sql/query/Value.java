package io.hudijoin.sql.query;

import static org.apache.flink.table.utils.EncodingUtils.escapeIdentifier;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A Flink SQL expression over fields.
 *
 * @param field the one that it is, if it is no more than that
 * @param zoned whether it may depend on the session's time zone
 * @param sides the two of an equality, and else none
 */
record Value(
    int line, String text, Set<Field> reads, Field field, boolean zoned, List<Value> sides) {

  /** From the narrowest to the widest. */
  static final List<String> INTEGERS = List.of("TINYINT", "SMALLINT", "INT", "BIGINT");

  /** An expression must see a column as it is declared, and these may be declared over others. */
  private static final String RETYPED = "(TINYINT|SMALLINT|BIGINT|DECIMAL|DOUBLE|TIMESTAMP).*";

  private static final String FIRST = "\\((n <?= 1|n < 2|1 >?= n|2 > n|n IN \\(1\\))\\)";

  /** A column under a name that no other has in its INSERT. A computed one has an empty type. */
  record Field(String name, String type) {}

  static Value of(Field field, int line) {
    String name = escapeIdentifier(field.name);
    String text = field.type.matches(RETYPED) ? "CAST(" + name + " AS " + field.type + ")" : name;
    return new Value(line, text, Set.of(field), field, false, List.of());
  }

  /** Text that reads no field. */
  static Value of(String text) {
    return opaque(text, 0);
  }

  /**
   * MIN, MAX or ANY_VALUE of a field as it is stored. No cast and no time zone bears on which is
   * picked.
   */
  static Value picking(String function, Field field, int line) {
    return opaque(function + "(" + escapeIdentifier(field.name) + ")", line);
  }

  /** 1 where the field is NULL, and else 0. */
  static Value nullness(Field field, int line) {
    return opaque("CASE WHEN " + escapeIdentifier(field.name) + " IS NULL THEN 1 ELSE 0 END", line);
  }

  private static Value opaque(String text, int line) {
    return new Value(line, text, Set.of(), null, false, List.of());
  }

  /** The expression whose text is that of the pieces. */
  static Value concat(int line, Value... pieces) {
    StringBuilder text = new StringBuilder();
    Set<Field> reads = new LinkedHashSet<>();
    boolean zoned = false;
    for (Value piece : pieces) {
      text.append(piece.text);
      reads.addAll(piece.reads);
      zoned |= piece.zoned || piece.type().contains("_LTZ");
    }
    return new Value(line, text.toString(), reads, null, zoned, List.of());
  }

  /** Empty unless it is a stored column. */
  String type() {
    return field == null ? "" : field.type;
  }

  boolean isNull() {
    return text.equals("NULL");
  }

  /** Whether it is a condition that only the number 1 passes, of all that the field may hold. */
  boolean keepsFirst(Field number) {
    String name = escapeIdentifier(number.name);
    return reads.equals(Set.of(number)) && text.replace(name, "n").matches(FIRST);
  }

  boolean equatesIntegers() {
    return !sides.isEmpty() && sides.stream().allMatch(side -> INTEGERS.contains(side.type()));
  }

  Value equating(Value one, Value other) {
    return new Value(line, text, reads, field, zoned, List.of(one, other));
  }

  /** An equality with its sides exchanged. Its text stays. */
  Value mirrored() {
    return sides.isEmpty() ? this : equating(sides.get(1), sides.get(0));
  }
}
