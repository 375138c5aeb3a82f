package io.hudijoin.source.mysql.values;

import io.hudijoin.error.Cause;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.AffectedTables;
import io.hudijoin.source.mysql.table.Collations;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Field;
import io.hudijoin.source.mysql.table.TableName;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Stops at a change of a row whose key is another row's in Unicode, in other codes.
 *
 * <p>The server is asked as it is now, and only about a key with a character that has several
 * codes. A twin that it no longer has does no harm, since its delete is checked in its turn.
 */
record KeyTwins(
    TableName table, ServerLookups server, CharacterSets text, AffectedTables affected) {
  /** A column of a key, as the binlog has it and as it is carried. */
  record Part(Field field, Serializable logged, Serializable value) {}

  static boolean canDiffer(Field field) {
    return Collation.mayLoseCodes(field.collation()) && !field.type().matches("enum|set");
  }

  void requireNone(List<Part> key) {
    if (key.stream().noneMatch(this::isAmbiguous)
        || key.stream().anyMatch(part -> part.value == null)
        || !isStillStored(key)) {
      return;
    }
    List<String> alike = new ArrayList<>();
    List<String> same = new ArrayList<>();
    for (Part part : key) {
      alike.add(alike(part));
      if (canDiffer(part.field)) {
        String name = Tokens.quote(part.field.name());
        same.add("CAST(%s AS BINARY) = %s".formatted(name, hex((byte[]) part.logged)));
      }
    }
    String sql =
        "SELECT 1 FROM %s WHERE %s AND NOT (%s) LIMIT 1"
            .formatted(table.quoted(), String.join(" AND ", alike), String.join(" AND ", same));
    if (server.value(sql) != null) {
      throw affected.refusal(
          Cause.BAD_ROW,
          ("MySQL table %s has had the key (%s) in two different codes of its character set. A Hudi"
                  + " table holds Unicode, where they are one row.")
              .formatted(
                  table, key.stream().map(KeyTwins::shown).collect(Collectors.joining(", "))),
          "if both rows are still there, give one of them another key. Then ");
    }
  }

  private boolean isAmbiguous(Part part) {
    return canDiffer(part.field)
        && part.value instanceof String value
        && value.codePoints().anyMatch(ambiguous(part.field)::contains);
  }

  private Set<Integer> ambiguous(Field field) {
    return text.ambiguous(Collations.characterSetOf(field.collation()));
  }

  /** Otherwise DDL is still to come, which is judged where it stands. */
  private boolean isStillStored(List<Part> key) {
    ColumnLayout now = server.find(table).orElse(ColumnLayout.NONE);
    Predicate<Field> stored =
        field ->
            now.indexOf(field.name()) >= 0
                && Objects.equals(now.field(field.name()).collation(), field.collation());
    return key.stream().map(Part::field).allMatch(stored);
  }

  /** A condition that holds wherever the column is carried as this value, and can use the index. */
  private String alike(Part part) {
    Field field = part.field;
    String name = Tokens.quote(field.name());
    if (part.value instanceof byte[] bytes) {
      return name + " = " + hex(bytes) + (field.type().equals("bit") ? " + 0" : "");
    }
    String value = part.value.toString();
    if (part.value instanceof Number || field.type().matches("decimal|bigint")) {
      return name + " = " + value;
    } else if (field.collation() == null) {
      // MySQL refuses to compare with a date that has a zero month or day.
      return value.matches("\\d{4}-(00|..-00).*") ? "TRUE" : name + " = '" + value + "'";
    }
    String exact = "CAST(CONVERT(%s USING utf8mb4) AS BINARY) = %s".formatted(name, hex(value));
    if (field.type().matches("enum|set")) {
      return exact;
    } else if (!canDiffer(field)) {
      return "%s AND %s = _utf8mb4 %s".formatted(exact, name, hex(value));
    }
    Set<Integer> unsure = ambiguous(field);
    StringBuilder start = new StringBuilder();
    value
        .codePoints()
        .takeWhile(c -> !unsure.contains(c) && c != '\\')
        .forEach(start::appendCodePoint);
    String characterSet = Tokens.quote(Collations.characterSetOf(field.collation()));
    return "%s AND %s LIKE CONVERT(_utf8mb4 %s USING %s) COLLATE %s"
        .formatted(exact, name, hex(start + "%"), characterSet, Tokens.quote(field.collation()));
  }

  private static String shown(Part part) {
    return part.value instanceof byte[] bytes ? hex(bytes) : String.valueOf(part.value);
  }

  private static String hex(String value) {
    return hex(value.getBytes(StandardCharsets.UTF_8));
  }

  private static String hex(byte[] bytes) {
    return "x'" + HexFormat.of().formatHex(bytes) + "'";
  }
}
