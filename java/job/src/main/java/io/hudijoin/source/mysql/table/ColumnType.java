package io.hudijoin.source.mysql.table;

import io.hudijoin.plan.types.MySqlTypes;
import io.hudijoin.source.mysql.ddl.Dialect;
import io.hudijoin.source.mysql.ddl.Harmful;
import io.hudijoin.source.mysql.statement.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** A column's type under the name that MySQL keeps, whichever it was given by. */
public record ColumnType(String name, int length, int scale) {
  /** What goes before TEXT or BLOB, from the smallest to the largest. */
  static final List<String> SIZES = List.of("tiny", "", "medium", "long");

  private static final int FLOAT_BITS = 24;
  private static final int DECIMAL_DIGITS = 10;
  private static final Set<String> PLAIN =
      Set.of(
          ("tinyint smallint mediumint int bigint decimal float double bit year date time datetime"
                  + " timestamp char varchar binary varbinary tinytext text mediumtext longtext"
                  + " tinyblob blob mediumblob longblob enum set json vector")
              .split(" "));

  /** Each type, and then its other names. A longer name stands before one that it starts with. */
  private static final List<String[]> SYNONYMS =
      List.of(
          "tinyint,bool,boolean,int1".split(","),
          "smallint,int2".split(","),
          "mediumint,int3,middleint".split(","),
          "int,int4,integer".split(","),
          "bigint,int8,serial".split(","),
          "decimal,dec,fixed,numeric".split(","),
          "float,float4".split(","),
          "double,double precision,float8,real".split(","),
          "year,sql_tsi_year".split(","),
          "varchar,char varying,character varying,nchar varying,nchar varchar,nvarchar,varcharacter"
              .split(","),
          "char,character,nchar".split(","),
          "mediumblob,long varbinary".split(","),
          "mediumtext,long varchar,long char varying,long character varying,long".split(","),
          "geomcollection,geometrycollection".split(","));

  private static final Map<String, String> AS_BYTES =
      Map.of("char", "binary", "varchar", "varbinary");

  /** Reads a type's name, without what stands in parentheses after it. */
  public static String name(Tokens sql, Dialect dialect) {
    if (dialect.session().realIsFloat() && sql.take("REAL")) {
      return "float";
    } else if (dialect.session().timestampIsDatetime() && sql.take("TIMESTAMP")) {
      return "datetime";
    }
    for (String[] names : SYNONYMS) {
      if (sql.takeAny(List.of(names).subList(1, names.length).toArray(String[]::new))) {
        return names[0];
      }
    }
    String name = sql.rest().next().toLowerCase(Locale.ROOT);
    if (PLAIN.contains(name) || MySqlTypes.SPATIAL.contains(name)) {
      sql.next();
    } else {
      dialect.passUnknown(sql);
    }
    return name;
  }

  public static ColumnType of(String name, List<Tokens> arguments) {
    int length = arguments.isEmpty() ? 0 : number(arguments.get(0));
    int scale = arguments.size() > 1 ? number(arguments.get(1)) : 0;
    if (name.equals("float") && arguments.size() == 1) {
      return new ColumnType(length > FLOAT_BITS ? "double" : name, 0, 0);
    } else if (name.equals("decimal") && length == 0) {
      length = DECIMAL_DIGITS;
    } else if (arguments.isEmpty() && Set.of("bit", "char", "binary").contains(name)) {
      length = 1;
    }
    return new ColumnType(name, length, scale);
  }

  private static int number(Tokens sql) {
    if (!sql.rest().next().matches("\\d{1,10}")) {
      throw Harmful.unknown(sql);
    }
    return (int) Math.min(Long.parseLong(sql.next()), Integer.MAX_VALUE);
  }

  /** The most bytes that a TEXT or BLOB of one of the sizes holds. */
  public static long capacity(int size) {
    return (1L << Byte.SIZE * (size + 1)) - 1;
  }

  public boolean hasLabels() {
    return name.equals("enum") || name.equals("set");
  }

  public boolean holdsText() {
    return name.endsWith("char") || name.endsWith("text") || hasLabels();
  }

  /** The place among the sizes, or -1 unless it is a TEXT or BLOB. */
  public int size() {
    return name.matches(".*(text|blob)") ? SIZES.indexOf(name.replaceAll("text|blob", "")) : -1;
  }

  /** Text in the character set "binary" is bytes. */
  public ColumnType asBytes() {
    return new ColumnType(AS_BYTES.getOrDefault(name, name.replace("text", "blob")), length, scale);
  }

  /** With a length, as in TEXT(100), MySQL chooses the size. So it does for too long a VARCHAR. */
  public ColumnType sized(int bytesACharacter) {
    long bytes = (long) length * bytesACharacter;
    if (!(size() >= 0 && length > 0 || name.startsWith("var") && bytes > capacity(1))) {
      return this;
    }
    int size = 0;
    while (size < SIZES.size() - 1 && bytes > capacity(size)) {
      size++;
    }
    return new ColumnType(SIZES.get(size) + (holdsText() ? "text" : "blob"), 0, 0);
  }
}
