package io.hudijoin.mysql.sql;

import io.hudijoin.description.JobDescription.SourceColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * A column as MySQL stores it at some place in the binlog.
 *
 * @param type as information_schema spells it
 * @param length characters, bytes, bits or digits, or the digits of a second; 0 if it has none
 * @param collation null unless it holds text
 * @param labels of an ENUM or SET
 * @param generated an expression gives its values
 * @param counted it is AUTO_INCREMENT
 */
public record Field(
    String name,
    String type,
    int length,
    int scale,
    boolean unsigned,
    String collation,
    List<String> labels,
    boolean nullable,
    boolean generated,
    boolean counted) {

  /** MySQL's own catalog gives this in place of a character that needs four bytes. */
  public static final String UNKNOWN = "?";

  private static final int FLOAT_BITS = 24;
  private static final int DECIMAL_DIGITS = 10;
  private static final Set<String> TEXT =
      Set.of("char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set");
  private static final Map<String, String> SYNONYMS =
      Map.ofEntries(
          Map.entry("bool", "tinyint"),
          Map.entry("boolean", "tinyint"),
          Map.entry("int1", "tinyint"),
          Map.entry("int2", "smallint"),
          Map.entry("int3", "mediumint"),
          Map.entry("int4", "int"),
          Map.entry("integer", "int"),
          Map.entry("int8", "bigint"),
          Map.entry("serial", "bigint"),
          Map.entry("dec", "decimal"),
          Map.entry("fixed", "decimal"),
          Map.entry("numeric", "decimal"),
          Map.entry("real", "double"),
          Map.entry("character", "char"),
          Map.entry("nchar", "char"),
          Map.entry("nvarchar", "varchar"),
          Map.entry("geometrycollection", "geomcollection"));

  /** Reads a column's name and definition. */
  static Field parse(Tokens sql, String tableCollation, Collations collations) {
    String name = sql.next();
    boolean national = sql.take("NATIONAL");
    String spelt = sql.next().toLowerCase(Locale.ROOT);
    national |= spelt.equals("nchar") || spelt.equals("nvarchar");
    String type = sql.take("VARYING") ? "varchar" : SYNONYMS.getOrDefault(spelt, spelt);
    sql.take("PRECISION");
    List<Tokens> arguments = sql.group().split();
    List<String> labels = new ArrayList<>();
    int length = type.equals("decimal") ? DECIMAL_DIGITS : 0;
    int scale = 0;
    if (type.equals("enum") || type.equals("set")) {
      arguments.forEach(each -> labels.add(each.atString() ? unpadded(each.next()) : UNKNOWN));
    } else if (!arguments.isEmpty()) {
      length = Integer.parseInt(arguments.get(0).next());
      scale = arguments.size() > 1 ? Integer.parseInt(arguments.get(1).next()) : 0;
    } else if (Set.of("bit", "char", "binary").contains(type)) {
      length = 1;
    }
    if (type.equals("float") && arguments.size() == 1) {
      type = length > FLOAT_BITS ? "double" : type;
      length = 0;
    }
    String collation = null;
    if (TEXT.contains(type)) {
      collation = collations.declared(sql, national ? "utf8mb3_general_ci" : tableCollation);
      if (sql.has("BINARY") && !collation.equals("binary")) {
        collation = Collations.characterSetOf(collation) + "_bin";
      }
    }
    boolean serial = spelt.equals("serial");
    return new Field(
        name,
        type,
        length,
        scale,
        serial || sql.has("UNSIGNED", "ZEROFILL"),
        collation,
        labels,
        !serial && !sql.has("NOT NULL", "KEY"),
        sql.has("AS"),
        serial || sql.has("AUTO_INCREMENT"));
  }

  private static String unpadded(String label) {
    return label.replaceFirst(" +$", "");
  }

  public SourceColumn described() {
    return new SourceColumn(name, type, unsigned, length, scale, collation);
  }

  Field named(String newName) {
    return new Field(
        newName, type, length, scale, unsigned, collation, labels, nullable, generated, counted);
  }

  Field collated(String newCollation) {
    return collation == null
        ? this
        : new Field(
            name,
            type,
            length,
            scale,
            unsigned,
            newCollation,
            labels,
            nullable,
            generated,
            counted);
  }
}
