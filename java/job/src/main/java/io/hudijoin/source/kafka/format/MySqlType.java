package io.hudijoin.source.kafka.format;

import io.hudijoin.source.mysql.statement.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A column's type, as Canal's messages and statements spell it.
 *
 * @param arguments what stands in its parentheses: sizes, or the labels of an ENUM or a SET
 */
record MySqlType(String name, List<String> arguments, boolean unsigned) {
  private static final Map<String, Integer> BITS =
      Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "integer", 32, "bigint", 64);
  private static final Map<String, Long> LENGTHS =
      Map.of("tiny", 255L, "", 65_535L, "medium", 16_777_215L, "long", 4_294_967_295L);

  static MySqlType of(String text) {
    return of(Tokens.of(text, 0));
  }

  static MySqlType of(Tokens sql) {
    String name = sql.next().toLowerCase(Locale.ROOT);
    List<String> arguments = sql.group().split().stream().map(Tokens::next).toList();
    return new MySqlType(name, arguments, sql.has("UNSIGNED", "ZEROFILL"));
  }

  boolean is(String... names) {
    return List.of(names).contains(name);
  }

  boolean isText() {
    return is("char", "varchar", "json") || name.endsWith("text");
  }

  /** Of a whole number, otherwise 0. */
  int bits() {
    return BITS.getOrDefault(name, 0);
  }

  /** The number at that place in the parentheses. */
  int size(int place, int otherwise) {
    boolean given = place < arguments.size() && arguments.get(place).matches("\\d{1,9}");
    return given ? Integer.parseInt(arguments.get(place)) : otherwise;
  }

  /** The most characters or bytes that a type of text or bytes holds. */
  long length() {
    return LENGTHS.getOrDefault(name.replaceAll("(text|blob)$", ""), (long) size(0, 1));
  }
}
