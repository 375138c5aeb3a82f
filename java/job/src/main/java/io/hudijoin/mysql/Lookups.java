package io.hudijoin.mysql;

import io.debezium.jdbc.JdbcConnection;
import io.hudijoin.mysql.sql.Collations;
import io.hudijoin.mysql.sql.Layout;
import io.hudijoin.mysql.sql.TableName;
import io.hudijoin.mysql.sql.Tokens;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** Asks the server what the binlog does not say. */
final class Lookups implements Collations {
  private static final int PING_SECONDS = 5;

  private final JdbcConnection jdbc;
  private final Map<String, String> remembered = new HashMap<>();

  Lookups(JdbcConnection jdbc) {
    this.jdbc = jdbc;
  }

  @Override
  public String defaultOf(String characterSet) {
    return characterSet.equals("default")
        ? "default"
        : remember("SELECT COLLATION(CONVERT('' USING " + Tokens.quote(characterSet) + "))");
  }

  String collationOfDatabase(String database) {
    return value(
        "SELECT DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = ?",
        database);
  }

  Layout layout(TableName table) {
    Tokens sql = Tokens.of(column(2, "SHOW CREATE TABLE " + table.quoted()), 0);
    sql.take("CREATE TABLE");
    sql.table(table.database());
    return Layout.parse(sql, null, this);
  }

  /** As {@link #value}, for an answer that never changes. */
  String remember(String sql) {
    return remembered.computeIfAbsent(sql, this::value);
  }

  /** The first value of the first row, or null. */
  String value(String sql, String... parameters) {
    return column(1, sql, parameters);
  }

  private String column(int column, String sql, String... parameters) {
    try {
      // The server ends a connection that idles. This closes it here too, so that a new one opens.
      jdbc.connection().isValid(PING_SECONDS);
      try (PreparedStatement statement = jdbc.connection().prepareStatement(sql)) {
        for (int i = 0; i < parameters.length; i++) {
          statement.setString(i + 1, parameters[i]);
        }
        ResultSet rows = statement.executeQuery();
        return rows.next() ? rows.getString(column) : null;
      }
    } catch (SQLException e) {
      throw MissingTables.explain(new IllegalStateException("MySQL did not answer " + sql, e));
    }
  }
}
