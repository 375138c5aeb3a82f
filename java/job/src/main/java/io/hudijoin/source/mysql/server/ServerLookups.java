package io.hudijoin.source.mysql.server;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.hudijoin.error.Cause;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.Collations;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Queries a MySQL server over one connection, which opens at the first query and again after a cut.
 * A failure has the driver's exception as its cause, or is explained by {@link ServerErrors}.
 */
public class ServerLookups implements Collations, AutoCloseable {
  private static final int PING_SECONDS = 5;

  /** None, or one that shows a name to be a keyword or a function of the server's own. */
  private static final Set<Integer> BUILT_IN =
      Set.of(
          0,
          MysqlErrorNumbers.ER_PARSE_ERROR,
          MysqlErrorNumbers.ER_WRONG_PARAMCOUNT_TO_NATIVE_FCT,
          MysqlErrorNumbers.ER_CANT_INITIALIZE_UDF);

  /**
   * Where the binlog ends, and which databases it has.
   *
   * @param end as a {@link BinlogPosition}
   * @param only the only databases that are logged, between commas
   * @param ignored those that are not
   */
  public record BinlogStatus(long end, String only, String ignored) {}

  private final SupplierWithException<Connection, SQLException> connect;
  private final Map<String, String> remembered = new HashMap<>();
  private final Map<String, Boolean> builtIn = new HashMap<>();
  private Connection connection;

  public ServerLookups(SupplierWithException<Connection, SQLException> connect) {
    this.connect = connect;
  }

  public ServerLookups(Login login, String password) {
    this(() -> login.connect(password));
  }

  @Override
  public String defaultOf(String characterSet) {
    return remember("SELECT COLLATION(CONVERT('' USING " + Tokens.quote(characterSet) + "))");
  }

  @Override
  public String collationById(int id) {
    return Collations.canonical(
        remember("SELECT COLLATION_NAME FROM information_schema.COLLATIONS WHERE ID = " + id));
  }

  @Override
  public int bytesOf(String characterSet) {
    return Integer.parseInt(
        remember(
            "SELECT MAXLEN FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME ="
                + " CHARSET(CONVERT('' USING %s))".formatted(Tokens.quote(characterSet))));
  }

  @Override
  public String stored(String text, String characterSet) {
    return characterSet.equals("utf8mb4") || text.matches("[\\w ]*")
        ? text
        : value("SELECT CONVERT(? USING %s)".formatted(Tokens.quote(characterSet)), text);
  }

  public String version() {
    return remember("SELECT VERSION()");
  }

  public int majorVersion() {
    return Integer.parseInt(version().split("\\D+")[0]);
  }

  public boolean isAtLeast(int major, int minor) {
    return majorVersion() > major
        || majorVersion() == major && Integer.parseInt(version().split("\\D+")[1]) >= minor;
  }

  /** A statement about replication, as this server spells it. */
  protected String spelt(String now, String formerly) {
    return isAtLeast(8, 2) ? now : formerly;
  }

  public String global(String variable) {
    return value("SELECT @@global." + variable);
  }

  public String uuid() {
    return global("server_uuid");
  }

  /** Whether every transaction gets a GTID now. */
  public boolean hasGtids() {
    return holds("@@global.gtid_mode = 'ON'");
  }

  /** The job's user, as GRANT takes it. */
  public String account() {
    String account = value("SELECT CURRENT_USER()");
    int at = account.lastIndexOf('@');
    return Tokens.quote(account.substring(0, at)) + "@" + Tokens.quote(account.substring(at + 1));
  }

  /** The sizes of the files that the server still has, oldest first. */
  public Map<String, Long> binlogFiles() {
    Map<String, Long> sizes = new LinkedHashMap<>();
    each("SHOW BINARY LOGS", row -> sizes.put(row.getString(1), row.getLong(2)));
    return sizes;
  }

  /** Empty if the binlog is off. */
  public Optional<BinlogStatus> binlogStatus() {
    return first(
        spelt("SHOW BINARY LOG STATUS", "SHOW MASTER STATUS"),
        row -> {
          long end = BinlogPosition.of(row.getString(1), row.getLong(2));
          return new BinlogStatus(end, row.getString(3), row.getString(4));
        });
  }

  public long binlogEnd() {
    return binlogStatus().orElseThrow().end();
  }

  /** Gives each statement of a binlog file and its position. Returns where the file ends. */
  public long binlogStatements(String file, long from, ObjLongConsumer<String> statements) {
    long[] end = {from};
    each(
        "SHOW BINLOG EVENTS IN ? FROM " + from,
        row -> {
          if (row.getString("Event_type").equals("Query")) {
            statements.accept(row.getString("Info"), row.getLong("Pos"));
          }
          end[0] = Math.max(end[0], row.getLong("End_log_pos"));
        },
        file);
    return end[0];
  }

  /** All that the user can see, but for views and the server's own. */
  public List<TableName> tables() {
    return list(
        "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE"
            + " TABLE' AND TABLE_SCHEMA NOT IN ('mysql', 'performance_schema', 'sys')",
        row -> new TableName(row.getString(1), row.getString(2)));
  }

  /** A table or database as it is now, unless it is gone, a view, or hidden from the user. */
  public Optional<ColumnLayout> find(TableName table) {
    if (table.namesDatabase()) {
      String sql =
          "SELECT DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = ?";
      return first(sql, row -> row.getString(1), table.database())
          .map(collation -> ColumnLayout.ofDatabase(Collations.canonical(collation)));
    }
    List<String> printed = new ArrayList<>();
    String sql = "SHOW CREATE TABLE " + table.quoted();
    try {
      query(sql, row -> printed.add(row.getString(2)));
    } catch (SQLException e) {
      if (!Set.of(Cause.TABLE_MISSING, Cause.ACCESS_DENIED)
          .contains(ServerErrors.cause(e.getErrorCode()))) {
        throw failure(sql, e);
      }
    }
    return printed.stream().findFirst().map(each -> ColumnLayout.printed(table, each, this));
  }

  public boolean denies(TableName table) {
    return ServerErrors.cause(errorOf("SELECT * FROM " + table.quoted() + " LIMIT 0"))
        == Cause.ACCESS_DENIED;
  }

  /** The server says so only to a user who could read it. */
  public boolean lacks(TableName table) {
    return ServerErrors.cause(errorOf("SHOW COLUMNS FROM " + table.quoted()))
        == Cause.TABLE_MISSING;
  }

  /** Only a user who may create a table's triggers sees them. */
  public boolean mayHaveTriggers(TableName table) {
    boolean sees = false;
    for (Tokens grant : list("SHOW GRANTS", row -> Tokens.of(row.getString(1), 0))) {
      boolean gives = grant.take("GRANT");
      if (grant.until("ON").has("TRIGGER", "ALL") && grant.take("ON")) {
        TableName on = grant.table("");
        boolean covers =
            on.table().equals("*")
                ? List.of("*", table.database()).contains(on.database().replace("\\", ""))
                : on.equals(table);
        if (covers && !gives) {
          return true;
        }
        sees |= covers;
      }
    }
    String sql =
        "SELECT 1 FROM information_schema.TRIGGERS"
            + " WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ? LIMIT 1";
    return !sees || value(sql, table.database(), table.table()) != null;
  }

  /** Whether a time zone is known never to set its clocks back. */
  public boolean isSteady(String zone) {
    return (zone.equals("SYSTEM") ? remember("SELECT @@system_time_zone") : zone)
        .matches("(?i)[+-]\\d+:\\d+|(Etc/)?UTC");
  }

  /** Reads the table until it finds a value whose local time comes again. */
  public boolean hasRepeatedTime(TableName table, String column, String zone) {
    String local = "CONVERT_TZ(" + Tokens.quote(column) + " + INTERVAL ? MINUTE, '+00:00', ?)";
    String sql =
        "SELECT 1 FROM %s WHERE %2$s IN (%2$s, %2$s, %2$s) LIMIT 1"
            .formatted(table.quoted(), local);
    return value(sql, "0", zone, "30", zone, "60", zone, "120", zone) != null;
  }

  /** With no current database, a stored function's name cannot be found, and so none is run. */
  public boolean isBuiltIn(String function) {
    return !function.contains(".")
        && builtIn.computeIfAbsent(
            function,
            any -> BUILT_IN.contains(errorOf("SELECT " + function + "() FROM DUAL WHERE FALSE")));
  }

  /** As {@link #value}, for an answer that never changes. */
  public String remember(String sql) {
    return remembered.computeIfAbsent(sql, this::value);
  }

  /** The first value of the first row, or null. */
  public String value(String sql, String... parameters) {
    return first(sql, row -> row.getString(1), parameters).orElse(null);
  }

  public boolean holds(String condition, String... parameters) {
    return "1".equals(value("SELECT " + condition, parameters));
  }

  /** Empty if the answer has no row, or {@code reader} gives null for the first. */
  public <T> Optional<T> first(
      String sql, FunctionWithException<ResultSet, T, SQLException> reader, String... parameters) {
    List<T> rows = list(sql, reader, parameters);
    return Optional.ofNullable(rows.isEmpty() ? null : rows.get(0));
  }

  public <T> List<T> list(
      String sql, FunctionWithException<ResultSet, T, SQLException> reader, String... parameters) {
    List<T> rows = new ArrayList<>();
    each(sql, row -> rows.add(reader.apply(row)), parameters);
    return rows;
  }

  /** Reads an answer row by row. Nothing else can be asked meanwhile. */
  public void each(
      String sql, ThrowingConsumer<ResultSet, SQLException> reader, String... parameters) {
    try {
      query(sql, reader, parameters);
    } catch (SQLException e) {
      throw failure(sql, e);
    }
  }

  /** The number of the error that the server answers with, or 0. */
  public int errorOf(String sql) {
    try {
      query(sql, row -> {});
      return 0;
    } catch (SQLException e) {
      if (e.getErrorCode() == 0) {
        throw failure(sql, e);
      }
      return e.getErrorCode();
    }
  }

  private void query(
      String sql, ThrowingConsumer<ResultSet, SQLException> reader, String... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection().prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      statement.setFetchSize(Integer.MIN_VALUE);
      ResultSet rows = statement.execute() ? statement.getResultSet() : null;
      while (rows != null && rows.next()) {
        reader.accept(rows);
      }
    }
  }

  /** For work that must stay in one session, and so fail if that ends. */
  public Connection connection() throws SQLException {
    // The server ends a connection that idles.
    if (connection == null || !connection.isValid(PING_SECONDS)) {
      close();
      connection = connect.get();
    }
    return connection;
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(connection);
  }

  /** What is thrown for a query that fails. */
  protected RuntimeException failure(String sql, SQLException cause) {
    return ServerErrors.explain(
        new IllegalStateException("MySQL did not answer " + sql, cause), List.of());
  }
}
