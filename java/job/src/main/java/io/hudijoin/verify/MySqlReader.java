package io.hudijoin.verify;

import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.hudijoin.Refusal;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.JobDescription.SourceTable;
import io.hudijoin.mysql.BinlogPosition;
import io.hudijoin.row.Schema;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.util.IOUtils;

/** Reads MySQL with plain queries, not through Flink CDC. It takes no locks. */
final class MySqlReader implements AutoCloseable {
  private static final int RANGE_ROWS = 50_000;

  /** Those that compare with a user variable as they sort. */
  private static final Set<String> RANGED_TYPES =
      Set.of(
          "tinyint",
          "smallint",
          "mediumint",
          "int",
          "bigint",
          "decimal",
          "char",
          "varchar",
          "binary",
          "varbinary");

  private final Server server;
  private final Connection connection;

  MySqlReader(Server server, String password) {
    this.server = server;
    Properties login = new Properties();
    login.setProperty("user", server.user());
    login.setProperty("password", password);
    login.setProperty("allowPublicKeyRetrieval", "true");
    login.setProperty("characterEncoding", "UTF-8");
    login.setProperty("sessionVariables", "time_zone='+00:00',sql_mode=''");
    String host = server.host().contains(":") ? "[" + server.host() + "]" : server.host();
    try {
      connection =
          new NonRegisteringDriver().connect("jdbc:mysql://" + host + ":" + server.port(), login);
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  BinlogPosition.End binlogEnd() {
    try (Statement statement = connection.createStatement()) {
      ResultSet status;
      try {
        status = statement.executeQuery("SHOW BINARY LOG STATUS");
      } catch (SQLSyntaxErrorException olderServer) {
        status = statement.executeQuery("SHOW MASTER STATUS");
      }
      status.next();
      return new BinlogPosition.End(server.id(), status.getString(1), status.getLong(2));
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** Goes through ranges of the first key column, so that no query holds a snapshot for long. */
  void read(SourceTable table, Schema schema, Consumer<Object[]> rows) {
    String from = " FROM " + quote(table.database()) + "." + quote(table.name());
    String key = quote(table.key().get(0));
    try {
      List<MySqlValue> values = values(table, schema, from);
      String select =
          values.stream().map(MySqlValue::sql).collect(Collectors.joining(", ", "SELECT ", from));
      String range = " WHERE TRUE";
      while (isRanged(table) && findBound(key, from + range)) {
        query(select + range + " AND " + key + " <= @high", values, rows);
        try (Statement statement = connection.createStatement()) {
          statement.execute("SET @low = @high");
        }
        range = " WHERE " + key + " > @low";
      }
      query(select + range, values, rows);
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(connection);
  }

  static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  private List<MySqlValue> values(SourceTable table, Schema schema, String from)
      throws SQLException {
    String names = schema.names().stream().map(MySqlReader::quote).collect(Collectors.joining(","));
    try (Statement statement = connection.createStatement()) {
      ResultSetMetaData found =
          statement.executeQuery("SELECT " + names + from + " LIMIT 0").getMetaData();
      MySqlValue[] values = new MySqlValue[schema.columns().size()];
      for (int i = 0; i < values.length; i++) {
        boolean nullable = found.isNullable(i + 1) != ResultSetMetaData.columnNoNulls;
        values[i] = new MySqlValue(table.columns().get(i), schema.columns().get(i), nullable);
      }
      return List.of(values);
    }
  }

  private static boolean isRanged(SourceTable table) {
    return table.columns().stream()
        .filter(column -> column.name().equals(table.key().get(0)))
        .map(SourceColumn::dataType)
        .anyMatch(RANGED_TYPES::contains);
  }

  /** The bound stays in the server, where it keeps its type and its collation. */
  private boolean findBound(String key, String rest) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "SET @high = (SELECT %s%s ORDER BY %s LIMIT 1 OFFSET %d)"
              .formatted(key, rest, key, RANGE_ROWS));
      ResultSet found = statement.executeQuery("SELECT @high IS NOT NULL");
      return found.next() && found.getBoolean(1);
    }
  }

  private void query(String sql, List<MySqlValue> values, Consumer<Object[]> rows)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      // The driver's sign to pass rows on as they come.
      statement.setFetchSize(Integer.MIN_VALUE);
      ResultSet result = statement.executeQuery(sql);
      try {
        while (result.next()) {
          Object[] row = new Object[values.size()];
          for (int i = 0; i < row.length; i++) {
            row[i] = values.get(i).read(result, i + 1);
          }
          rows.accept(row);
        }
      } catch (RuntimeException e) {
        // Closing would first read all the rest.
        connection.abort(Runnable::run);
        throw e;
      }
    }
  }

  private Refusal failed(SQLException cause) {
    return new Refusal(
        "MySQL at %s:%d could not be read: %s"
            .formatted(server.host(), server.port(), cause.getMessage().lines().findFirst().get()),
        "run verify again once the server answers and has the job's tables and columns.");
  }
}
