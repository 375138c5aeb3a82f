package io.hudijoin.mysql.sql;

import io.hudijoin.plan.MySqlTypes;
import java.util.List;
import java.util.Objects;

/** Tells whether a column's new definition leaves each of its values, and its kind, as it was. */
final class Widening {
  private static final List<String> INTEGERS =
      List.of("tinyint", "smallint", "mediumint", "int", "bigint");
  private static final List<String> SIZES = List.of("tiny", "", "medium", "long");
  private static final int MOST_BYTES_A_CHARACTER = 4;

  private Widening() {}

  /** A {@code strict} session fails where another would replace a NULL. */
  static boolean keepsValues(Field was, Field now, boolean strict) {
    boolean fillsNulls =
        was.nullable() && !now.nullable() && (!strict || now.type().equals("timestamp"));
    return was.name().equalsIgnoreCase(now.name())
        && !fillsNulls
        && !now.generated()
        && (was.counted() || !now.counted())
        && Objects.equals(was.collation(), now.collation())
        && holds(was, now)
        && MySqlTypes.column(was.described())
            .equals(MySqlTypes.column(now.named(was.name()).described()));
  }

  private static boolean holds(Field was, Field now) {
    boolean sameType = was.type().equals(now.type());
    return switch (now.type()) {
      case "tinyint", "smallint", "mediumint", "int", "bigint" ->
          INTEGERS.contains(was.type())
              && (was.unsigned() || !now.unsigned())
              && INTEGERS.indexOf(now.type()) - INTEGERS.indexOf(was.type())
                  >= (was.unsigned() == now.unsigned() ? 0 : 1);
      case "char", "varbinary", "datetime", "timestamp", "time" ->
          sameType && now.length() >= was.length();
      case "varchar" -> (sameType || was.type().equals("char")) && now.length() >= was.length();
      case "tinytext", "text", "mediumtext", "longtext" -> holdsLarge(was, now, "text", "varchar");
      case "tinyblob", "blob", "mediumblob", "longblob" ->
          holdsLarge(was, now, "blob", "varbinary");
      case "enum", "set" -> sameType && holdsLabels(was, now);
      case "year" -> sameType;
      default ->
          sameType
              && now.length() == was.length()
              && now.scale() == was.scale()
              && (was.unsigned() || !now.unsigned());
    };
  }

  /** With a length, as in TEXT(100), MySQL chooses the type. */
  private static boolean holdsLarge(Field was, Field now, String family, String small) {
    int size = SIZES.indexOf(now.type().replace(family, ""));
    if (was.type().equals(small)) {
      long bytes = (1L << Byte.SIZE * (size + 1)) - 1;
      return now.length() == 0
          && (size > 0 || (long) was.length() * MOST_BYTES_A_CHARACTER <= bytes);
    }
    return was.type().endsWith(family)
        && was.length() + now.length() == 0
        && size >= SIZES.indexOf(was.type().replace(family, ""));
  }

  /** An ENUM's values move with their labels. A SET is spelt in the order of its labels. */
  private static boolean holdsLabels(Field was, Field now) {
    List<String> before = asCatalogued(was);
    List<String> after = asCatalogued(now);
    boolean certain = before.stream().noneMatch(label -> label.contains(Field.UNKNOWN));
    return now.type().equals("enum") && certain
        ? after.containsAll(before)
        : after.size() >= before.size() && after.subList(0, before.size()).equals(before);
  }

  private static List<String> asCatalogued(Field field) {
    return field.labels().stream()
        .map(label -> label.replaceAll("[^\\x{0}-\\x{ffff}]", Field.UNKNOWN))
        .toList();
  }
}
