package io.hudijoin.source.mysql.ddl;

import io.hudijoin.source.mysql.table.Collations;
import io.hudijoin.source.mysql.table.ColumnType;
import io.hudijoin.source.mysql.table.Field;
import java.text.Collator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Tells whether a column's new definition leaves each of its values, and its kind, as it was. */
record Widening(Field was, Field now, Dialect dialect) {
  private static final List<String> INTEGERS =
      List.of("tinyint", "smallint", "mediumint", "int", "bigint");

  boolean keepsValues() {
    return keepsStored() && was.isReadAs(now);
  }

  /**
   * Whether any expression also gives what it gave. One can see the number of a label, the digits
   * of a second, and the zeros that fill an unsigned number.
   */
  boolean keepsResults() {
    return keepsStored()
        && !was.unsigned()
        && startsWith(now.labels(), was.labels())
        && (INTEGERS.contains(was.type())
            || was.type().equals(now.type())
                && (was.type().startsWith("var") || was.length() == now.length()));
  }

  private boolean keepsStored() {
    boolean fillsNulls =
        was.nullable()
            && !now.nullable()
            && (!dialect.session().strict() || now.type().equals("timestamp") || now.counted());
    return was.name().equalsIgnoreCase(now.name())
        && !fillsNulls
        && !was.generated()
        && !now.generated()
        && (was.counted() || !now.counted())
        && Objects.equals(was.collation(), now.collation())
        && holds();
  }

  private boolean holds() {
    boolean sameType = was.type().equals(now.type());
    boolean fromChar = was.type().equals("char") && !dialect.session().padsChar();
    return switch (now.type()) {
      case "tinyint", "smallint", "mediumint", "int", "bigint" ->
          INTEGERS.contains(was.type())
              && (was.unsigned() || !now.unsigned())
              && INTEGERS.indexOf(now.type()) - INTEGERS.indexOf(was.type())
                  >= (was.unsigned() == now.unsigned() ? 0 : 1);
      case "char", "varbinary", "datetime", "timestamp", "time" ->
          sameType && now.length() >= was.length();
      case "varchar" -> (sameType || fromChar) && now.length() >= was.length();
      case "tinytext", "text", "mediumtext", "longtext" ->
          (fromChar || was.type().matches("varchar|.*text")) && bytes(was) <= bytes(now);
      case "tinyblob", "blob", "mediumblob", "longblob" ->
          was.type().matches("varbinary|.*blob") && bytes(was) <= bytes(now);
      case "enum", "set" -> sameType && holdsLabels();
      case "year" -> sameType;
      default ->
          sameType
              && now.length() == was.length()
              && now.scale() == was.scale()
              && (was.unsigned() || !now.unsigned());
    };
  }

  /** The most that a column of text or bytes holds. */
  private long bytes(Field field) {
    int each =
        field.collation() == null
            ? 1
            : dialect.collations().bytesOf(Collations.characterSetOf(field.collation()));
    ColumnType type = new ColumnType(field.type(), field.length(), 0).sized(each);
    return type.size() < 0 ? (long) type.length() * each : ColumnType.capacity(type.size());
  }

  /**
   * An ENUM's values move with their labels. A SET is spelt in the order of its labels. Only a
   * strict session refuses to lose a label, or to have two that its collation takes for one.
   */
  private boolean holdsLabels() {
    List<String> before = was.labels();
    List<String> after = now.labels();
    long garbled = before.stream().filter(label -> label.contains(Field.UNKNOWN)).count();
    if (!dialect.session().strict() && (garbled > 0 || mayRepeat(after))) {
      return false;
    } else if (garbled > 0) {
      List<String> shown = asCatalogued(before);
      long apart = shown.stream().filter(label -> label.contains(Field.UNKNOWN)).distinct().count();
      return startsWith(asCatalogued(after), shown)
          && (now.type().equals("enum") || garbled == apart)
          && !mayPassForOthers(after.subList(0, before.size()));
    }
    return now.type().equals("enum")
        ? after.containsAll(before)
        : after.stream().filter(before::contains).toList().equals(before);
  }

  /** The older collations take all emoji for one, so rows keep their numbers if two swap places. */
  private boolean mayPassForOthers(List<String> labels) {
    return !now.collation().matches("binary|.*_(bin|0900_.*|520_ci)")
        && !asCatalogued(labels).equals(labels);
  }

  private static boolean mayRepeat(List<String> labels) {
    Collator loosest = Collator.getInstance(Locale.ROOT);
    loosest.setStrength(Collator.PRIMARY);
    return asCatalogued(labels).stream().map(loosest::getCollationKey).distinct().count()
        < labels.size();
  }

  private static boolean startsWith(List<String> labels, List<String> first) {
    return labels.size() >= first.size() && labels.subList(0, first.size()).equals(first);
  }

  private static List<String> asCatalogued(List<String> labels) {
    return labels.stream()
        .map(label -> label.replaceAll("[^\\x{0}-\\x{ffff}]", Field.UNKNOWN))
        .toList();
  }
}
