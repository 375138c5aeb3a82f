package io.hudijoin.source.kafka.format;

import io.hudijoin.plan.Node;
import io.hudijoin.plan.types.TopicColumns;
import io.hudijoin.row.Column;
import io.hudijoin.source.mysql.statement.Tokens;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The SQL in a change log. A statement that changes rows has no messages for them. The predicates
 * tell the tables whose rows are read.
 */
record ChangeLogStatements(
    Node.KafkaScan scan, Predicate<String> databases, Predicate<String> tables) {
  private static final String[] NOT_COLUMNS =
      ("INDEX,KEY,UNIQUE,PRIMARY,FOREIGN,CONSTRAINT,CHECK,FULLTEXT,SPATIAL,PARTITION").split(",");

  /** The first words of clauses that set an option, or move rows without changing any. */
  private static final String[] SETTINGS =
      ("ALGORITHM,LOCK,COMMENT,AUTO_INCREMENT,DEFAULT,CHARACTER,CHARSET,COLLATE,ENGINE,ROW_FORMAT,"
              + "KEY_BLOCK_SIZE,COMPRESSION,ENCRYPTION,TABLESPACE,STATS_AUTO_RECALC,"
              + "STATS_PERSISTENT,STATS_SAMPLE_PAGES,AVG_ROW_LENGTH,MAX_ROWS,MIN_ROWS,PACK_KEYS,"
              + "CHECKSUM,DELAY_KEY_WRITE,AUTOEXTEND_SIZE,FORCE,ORDER BY,ENABLE KEYS,DISABLE KEYS,"
              + "WITH VALIDATION,WITHOUT VALIDATION,ALTER,PARTITION BY,REMOVE PARTITIONING,"
              + "COALESCE,ANALYZE,CHECK,OPTIMIZE,REBUILD,REPAIR,RENAME INDEX,RENAME KEY")
          .split(",");

  static boolean isWrite(String text) {
    return Tokens.of(text, 0).takeAny("INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "WITH");
  }

  /**
   * @param database that of a table which the statement does not qualify; empty if not known
   * @param types by column, its type before the statement, as far as that is known
   */
  void requireHarmless(String text, String database, Map<String, String> types) {
    if (changesRows(Tokens.of(text, 0), database, types)) {
      // A write is not quoted, since it holds the table's data.
      String what =
          isWrite(text)
              ? "a write with binlog_format=STATEMENT"
              : BadRecord.shortened(text.strip().replaceAll("[\\s\\p{Cntrl}]+", " "));
      throw new BadRecord("is a statement that does not say what rows it changes: " + what);
    }
  }

  private boolean changesRows(Tokens sql, String database, Map<String, String> types) {
    if (sql.takeAny("DROP DATABASE", "DROP SCHEMA")) {
      sql.take("IF EXISTS");
      return databases.test(sql.next());
    } else if (sql.takeAny("DROP TABLE", "DROP TABLES", "RENAME TABLE", "RENAME TABLES")) {
      sql.take("IF EXISTS");
      return sql.split().stream()
          .anyMatch(part -> isOurs(part, database) || part.seek("TO") && isOurs(part, database));
    } else if (sql.takeAny("TRUNCATE TABLE", "TRUNCATE", "CREATE OR REPLACE TABLE")) {
      return isOurs(sql, database);
    } else if (sql.takeAny("INSERT", "REPLACE") || sql.take("LOAD") && sql.seek("INTO TABLE")) {
      sql.takeAny("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY");
      sql.take("IGNORE");
      sql.take("INTO");
      return isOurs(sql, database);
    } else if (sql.takeAny("UPDATE", "DELETE")
        || sql.take("WITH") && sql.seek("UPDATE", "DELETE")) {
      while (!sql.done() && !sql.takeAny("SET", "WHERE")) {
        if (isOurs(sql, database)) {
          return true;
        }
      }
    } else if (sql.take("ALTER")) {
      sql.takeAny("ONLINE", "OFFLINE");
      boolean ignore = sql.take("IGNORE");
      return sql.take("TABLE") && alters(sql, ignore, database, types);
    }
    return sql.take("XA ROLLBACK");
  }

  private boolean alters(Tokens sql, boolean ignore, String database, Map<String, String> types) {
    sql.take("IF EXISTS");
    boolean ours = isOurs(sql, database);
    // As a LIST's partition is reorganized, the rows of the values that it loses are dropped.
    Tokens into = sql.rest();
    if (ours && (ignore || into.seek("INTO") && into.group().has("VALUES IN"))) {
      return true;
    }
    for (Tokens clause : sql.split()) {
      Tokens other = clause.rest();
      boolean arrives =
          other.seek("WITH TABLE") || other.takeAny("RENAME TO", "RENAME AS") || renames(other);
      boolean last = clause.has("PARTITION", "ORDER BY");
      if (arrives && isOurs(other, database) || ours && !isHarmless(clause, types)) {
        return true;
      } else if (last) {
        // The commas that follow separate partitions or columns.
        break;
      }
    }
    return false;
  }

  private static boolean renames(Tokens clause) {
    return clause.take("RENAME") && !clause.takeAny("COLUMN", "INDEX", "KEY");
  }

  private boolean isHarmless(Tokens sql, Map<String, String> types) {
    if (sql.has("TRUNCATE PARTITION", "DROP PARTITION", "EXCHANGE PARTITION")) {
      return false;
    } else if (sql.take("ADD")) {
      return sql.takeAny(NOT_COLUMNS) || adds(sql);
    } else if (sql.take("DROP")) {
      return sql.takeAny(NOT_COLUMNS) || declared(column(sql)).isEmpty();
    } else if (sql.take("RENAME COLUMN")) {
      return declared(sql.next()).isEmpty() && sql.take("TO") && declared(sql.next()).isEmpty();
    } else if (sql.take("MODIFY")) {
      return declared(column(sql)).map(each -> keeps(each, sql, types)).orElse(true);
    } else if (sql.take("CHANGE")) {
      Optional<Column> was = declared(column(sql));
      return was.equals(declared(sql.next()))
          && was.map(each -> keeps(each, sql, types)).orElse(true);
    } else if (sql.take("CONVERT TO")) {
      return sql.takeAny("CHARACTER SET", "CHARSET") && sql.setting().equals("utf8mb4");
    }
    Tokens engine = sql.rest();
    boolean empties = engine.seek("ENGINE") && engine.setting().equals("blackhole");
    return !empties && (sql.done() || sql.takeAny(SETTINGS) || sql.take("REORGANIZE"));
  }

  /** Rows that have been read hold NULL in a declared column that the table did not have. */
  private boolean adds(Tokens sql) {
    sql.take("COLUMN");
    return (sql.atGroup() ? sql.group() : sql)
        .split().stream()
            .allMatch(
                added ->
                    declared(column(added)).isEmpty()
                        || !added.has("NOT NULL", "AS", "AUTO_INCREMENT", "SERIAL", "PRIMARY KEY")
                            && (!added.has("DEFAULT") || added.has("DEFAULT NULL")));
  }

  /**
   * Whether a column's new definition leaves its values as they are. Where its old type is not
   * known, a value that no longer fits is taken to fail the statement, as it does in strict mode.
   */
  private boolean keeps(Column column, Tokens definition, Map<String, String> types) {
    MySqlType now = MySqlType.of(definition);
    Optional<MySqlType> was = Optional.ofNullable(types.get(column.name())).map(MySqlType::of);
    if (definition.has("AS") || now.is("timestamp") && definition.has("NOT NULL")) {
      return false;
    } else if (was.isPresent()) {
      return widens(was.get(), now);
    }
    return switch (column.kind()) {
      case BOOLEAN, INT, BIGINT -> now.bits() > 0 || now.is("bit", "bool", "boolean");
      case FLOAT -> now.is("float") && now.arguments().isEmpty();
      case DOUBLE -> now.is("double") && now.arguments().isEmpty();
      case DECIMAL -> now.is("decimal", "numeric") && now.size(1, 0) >= column.scale();
      case STRING -> now.is("varchar", "enum", "set") || now.name().endsWith("text");
      case BYTES -> isVaryingBytes(now);
      case DATE -> now.is("date");
      case DATETIME, TIMESTAMP, TIME ->
          now.is("datetime", "timestamp", "time")
              && now.size(0, 0) >= TopicColumns.precision(scan, column);
      case ARRAY -> throw new IllegalStateException("No topic has the column " + column);
    };
  }

  private static boolean widens(MySqlType was, MySqlType now) {
    if (was.bits() > 0) {
      return was.unsigned() == now.unsigned()
          ? now.bits() >= was.bits()
          : was.unsigned() && now.bits() > was.bits();
    } else if (was.is("decimal") && now.is("decimal", "numeric")) {
      return now.size(1, 0) >= was.size(1, 0)
          && now.size(0, 10) - now.size(1, 0) >= was.size(0, 10) - was.size(1, 0)
          && (was.unsigned() || !now.unsigned());
    } else if (was.is("enum", "set") && now.is(was.name())) {
      return now.arguments().size() >= was.arguments().size()
          && now.arguments().subList(0, was.arguments().size()).equals(was.arguments());
    } else if (was.is("datetime", "timestamp", "time", "char") && now.is(was.name())) {
      return now.size(0, 0) >= was.size(0, 0);
    }
    boolean text = was.isText() && !was.is("json") && now.isText() && !now.is("char", "json");
    boolean bytes = isVaryingBytes(was) && isVaryingBytes(now);
    return was.equals(now) || (text || bytes) && now.length() >= was.length();
  }

  private static boolean isVaryingBytes(MySqlType type) {
    return type.is("varbinary") || type.name().endsWith("blob");
  }

  private static String column(Tokens sql) {
    sql.take("COLUMN");
    sql.takeAny("IF EXISTS", "IF NOT EXISTS");
    return sql.next();
  }

  private Optional<Column> declared(String name) {
    return scan.schema().columns().stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst();
  }

  /** Takes the table's name that comes next. */
  private boolean isOurs(Tokens sql, String database) {
    String first = sql.next();
    return sql.take(".")
        ? tables.test(sql.next()) && databases.test(first)
        : tables.test(first) && (database.isEmpty() || databases.test(database));
  }
}
