package io.hudijoin.source.mysql.ddl;

import io.hudijoin.source.mysql.statement.Session;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.TableName;

/** The options of a table or database, gathered from all clauses of a statement. */
public final class TableOptions {
  static final String[] CHARACTER_SET = {"CHARACTER SET", "CHAR SET", "CHARSET"};

  /** Each takes one value, and changes no row. */
  private static final String[] INERT =
      ("AUTO_INCREMENT,AUTOEXTEND_SIZE,AVG_ROW_LENGTH,CHECKSUM,COMMENT,COMPRESSION,CONNECTION,"
              + "DATA DIRECTORY,DELAY_KEY_WRITE,ENCRYPTION,ENGINE_ATTRIBUTE,INDEX DIRECTORY,"
              + "INSERT_METHOD,KEY_BLOCK_SIZE,MAX_ROWS,MIN_ROWS,PACK_KEYS,PASSWORD,READ ONLY,"
              + "ROW_FORMAT,SECONDARY_ENGINE,SECONDARY_ENGINE_ATTRIBUTE,STATS_AUTO_RECALC,"
              + "STATS_PERSISTENT,STATS_SAMPLE_PAGES,STORAGE,TABLE_CHECKSUM,TABLESPACE")
          .split(",");

  private final Dialect dialect;
  private String characterSet;
  private String collation;

  public TableOptions(Dialect dialect) {
    this.dialect = dialect;
  }

  /** Reads the name that stands before a database's options, if one does. */
  static TableName database(Tokens sql, String current) {
    boolean unnamed =
        sql.at(CHARACTER_SET) || sql.at("DEFAULT", "COLLATE", "READ ONLY", "ENCRYPTION");
    return TableName.ofDatabase(unnamed ? current : sql.next());
  }

  /** Reads one option, if one comes next. */
  public boolean take(Tokens sql) {
    sql.take("DEFAULT");
    if (sql.takeAny(CHARACTER_SET)) {
      characterSet = sql.setting();
    } else if (sql.take("COLLATE")) {
      collation = sql.setting();
    } else if (sql.take("ENGINE")) {
      requireInnoDb(sql, dialect);
    } else if (sql.takeAny(INERT)) {
      sql.take("=");
      sql.passValue();
    } else {
      return sql.takeAny(",", "START TRANSACTION");
    }
    return true;
  }

  static void requireInnoDb(Tokens sql, Dialect dialect) {
    if (!sql.setting().matches("innodb|innobase") && dialect.session() != Session.PRINTING) {
      throw new Harmful("keeps it outside InnoDB");
    }
  }

  /** Null if the options name none. */
  public String collation() {
    return dialect.collation(characterSet, collation, null);
  }
}
