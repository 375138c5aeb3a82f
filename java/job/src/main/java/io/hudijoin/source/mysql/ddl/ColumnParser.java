package io.hudijoin.source.mysql.ddl;

import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.Collations;
import io.hudijoin.source.mysql.table.ColumnType;
import io.hudijoin.source.mysql.table.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Reads one column's name and definition, up to a FIRST or AFTER. */
public final class ColumnParser {
  private static final String NATIONAL = "utf8mb3_general_ci";

  private final Tokens sql;
  private final Dialect dialect;
  private final TableKeys keys;
  private final String name;
  private String characterSet;
  private String collation;
  private boolean binary;
  private boolean unsigned;
  private boolean unique;
  private boolean counted;
  private Boolean nullable;
  private List<String> reads;

  /** {@code keys} gains those that the definition holds. */
  public ColumnParser(Tokens sql, Dialect dialect, TableKeys keys) {
    this.sql = sql;
    this.dialect = dialect;
    this.keys = keys;
    name = sql.next();
  }

  /** {@code converted} is the collation of a CONVERT TO in the same statement, or null. */
  public Field parse(String tableCollation, String converted) {
    boolean national = sql.take("NATIONAL") || sql.at("NCHAR", "NVARCHAR");
    if (sql.at("SERIAL")) {
      unsigned = true;
      serial();
    }
    ColumnType type = new ColumnType(ColumnType.name(sql, dialect), 0, 0);
    List<Tokens> arguments = sql.group().split();
    List<String> labels = List.of();
    if (type.hasLabels()) {
      labels =
          arguments.stream().map(each -> each.atString() ? each.next() : Field.UNKNOWN).toList();
    } else {
      type = ColumnType.of(type.name(), arguments);
    }
    while (!sql.done() && !sql.at("FIRST", "AFTER")) {
      if (!(valueAttribute() || constraint() || inertAttribute())) {
        dialect.passUnknown(sql);
      }
    }
    // One index, however often the definition asks for it.
    if (unique) {
      keys.addUnique(null, List.of(name));
    }
    boolean implied = type.name().equals("timestamp") && !dialect.session().explicitTimestamps();
    boolean generated = reads != null;
    boolean takesNull = nullable == null ? !implied || generated : nullable;
    Field declared =
        new Field(name, null, 0, 0, unsigned, null, labels, takesNull, generated, counted, reads);
    String own =
        type.holdsText() ? collation(national ? NATIONAL : tableCollation, converted) : null;
    return stored(declared, type, labels, own, dialect.collations());
  }

  /** What CONVERT TO makes of a column. A TEXT grows, to hold as many characters as before. */
  static Field converted(Field field, String collation, Collations collations) {
    if (field.collation() == null || field.collation().equals("binary")) {
      return field;
    }
    String from = Collations.characterSetOf(field.collation());
    String to = Collations.characterSetOf(collation);
    ColumnType type = new ColumnType(field.type(), field.length(), field.scale());
    if (type.size() >= 0) {
      long characters = ColumnType.capacity(type.size()) / collations.bytesOf(from);
      type = new ColumnType(type.name(), (int) Math.min(characters, Integer.MAX_VALUE), 0);
    }
    List<String> labels = new ArrayList<>(field.labels());
    if (!from.equals(to)) {
      // Some versions keep the bytes of a label, and read them in the new character set.
      boolean wide = (from + to).matches(".*(ucs2|utf16|utf32).*");
      labels.replaceAll(label -> label.matches("\\p{ASCII}*") && !wide ? label : Field.UNKNOWN);
    }
    return stored(field, type, labels, collation, collations);
  }

  /** The field with what MySQL makes of this type and these labels, in place of its own. */
  private static Field stored(
      Field field, ColumnType asked, List<String> labels, String collation, Collations collations) {
    String characterSet = collation == null ? "binary" : Collations.characterSetOf(collation);
    boolean bytes = characterSet.equals("binary");
    ColumnType type =
        bytes ? asked.asBytes().sized(1) : asked.sized(collations.bytesOf(characterSet));
    UnaryOperator<String> kept =
        label -> collations.stored(label.replaceFirst(" +$", ""), characterSet);
    return new Field(
        field.name(),
        type.name(),
        type.length(),
        type.scale(),
        field.unsigned(),
        type.holdsText() ? collation : null,
        bytes ? List.copyOf(labels) : labels.stream().map(kept).toList(),
        field.nullable(),
        field.generated(),
        field.counted(),
        field.reads());
  }

  private String collation(String inherited, String converted) {
    String own = dialect.collation(characterSet, collation, inherited);
    if (converted != null && !own.equals("binary")) {
      own = converted;
    } else if (collation != null) {
      return own;
    }
    return binary && !own.equals("binary") ? Collations.characterSetOf(own) + "_bin" : own;
  }

  private boolean valueAttribute() {
    if (sql.takeAny(TableOptions.CHARACTER_SET)) {
      characterSet = sql.setting();
    } else if (sql.take("COLLATE")) {
      collation = sql.setting();
    } else if (sql.take("ASCII")) {
      characterSet = "latin1";
    } else if (sql.take("UNICODE")) {
      characterSet = "ucs2";
    } else if (sql.take("BYTE")) {
      characterSet = "binary";
    } else if (sql.take("BINARY")) {
      binary = true;
    } else if (sql.takeAny("UNSIGNED", "ZEROFILL")) {
      unsigned = true;
    } else if (sql.take("NOT NULL")) {
      nullable = false;
    } else if (sql.take("NULL")) {
      nullable = true;
    } else if (sql.take("AUTO_INCREMENT")) {
      counted = true;
      nullable = false;
    } else if (sql.take("SERIAL DEFAULT VALUE")) {
      serial();
    } else if (sql.takeAny("GENERATED ALWAYS AS", "AS")) {
      reads = sql.group().words();
    } else {
      return false;
    }
    return true;
  }

  private void serial() {
    counted = true;
    nullable = false;
    unique = true;
  }

  private boolean constraint() {
    if (sql.takeAny("UNIQUE KEY", "UNIQUE")) {
      unique = true;
    } else if (sql.takeAny("PRIMARY KEY", "KEY")) {
      keys.primary = List.of(name);
    } else if (sql.take("REFERENCES")) {
      keys.addInline(name, sql);
    } else if (sql.take("CHECK")) {
      sql.group();
    } else if (sql.take("CONSTRAINT")) {
      if (!sql.at("CHECK")) {
        sql.next();
      }
    } else {
      return sql.takeAny("ENFORCED", "NOT ENFORCED");
    }
    return true;
  }

  /** These leave the values that are stored, and their form in the binlog, as they are. */
  private boolean inertAttribute() {
    if (sql.takeAny("DEFAULT", "ON UPDATE")) {
      sql.passValue();
    } else if (sql.takeAny("COMMENT", "COLUMN_FORMAT", "STORAGE", "SRID")
        || sql.takeAny("ENGINE_ATTRIBUTE", "SECONDARY_ENGINE_ATTRIBUTE")) {
      sql.setting();
    } else {
      return sql.takeAny("SIGNED", "VIRTUAL", "STORED", "VISIBLE", "INVISIBLE", "NOT SECONDARY");
    }
    return true;
  }
}
