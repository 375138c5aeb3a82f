package io.hudijoin.source.mysql.preflight;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.JobDescription.SourceTable;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.table.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Asks a MySQL server for its settings and tables, over one connection. Names go into its queries
 * as values, or quoted. Whatever fails is a refusal.
 */
final class Catalog implements AutoCloseable {
  /** A line in a server's list of tables. A view has no engine. */
  record Entry(TableName name, String engine, long estimatedRows) {}

  private final Login login;
  private final ServerLookups server;
  private final Map<String, List<Entry>> listed = new HashMap<>();
  private Map<String, String> settings;

  Catalog(Login login, ServerLookups server) {
    this.login = login;
    this.server = server;
  }

  Login login() {
    return login;
  }

  /** The global variables. */
  Map<String, String> settings() {
    if (settings == null) {
      settings = pairs("SHOW GLOBAL VARIABLES");
    }
    return settings;
  }

  boolean isAtLeast(int major, int minor) {
    String[] parts = settings().get("version").split("\\D+");
    int found = Integer.parseInt(parts[0]);
    return found > major || found == major && Integer.parseInt(parts[1]) >= minor;
  }

  /** Whether the names of databases and tables are read without regard to case. */
  boolean caseless() {
    return !settings().get("lower_case_table_names").equals("0");
  }

  /** A name as the server compares it. */
  String folded(String name) {
    return caseless() ? name.toLowerCase(Locale.ROOT) : name;
  }

  /** The file, the offset, the only databases that are logged, and those that are not. */
  String[] binlogStatus() {
    List<String[]> rows = rows(spelt("SHOW BINARY LOG STATUS", "SHOW MASTER STATUS"));
    if (rows.isEmpty()) {
      throw ServerRules.binlogOff(login);
    }
    return rows.get(0);
  }

  /** This statement needs the same grant as the stream, and disturbs no reader. */
  void requireBinlogStream() {
    rows(spelt("SHOW REPLICAS", "SHOW SLAVE HOSTS"));
  }

  boolean isReplica() {
    return !rows(spelt("SHOW REPLICA STATUS", "SHOW SLAVE STATUS")).isEmpty();
  }

  String executedGtids() {
    return rows("SELECT @@global.gtid_executed").get(0)[0];
  }

  /** The settings of Amazon RDS or Aurora. Empty elsewhere, or if the user may not ask. */
  Map<String, String> rdsConfiguration() {
    return Stream.of(
            "SELECT name, value FROM mysql.rds_configuration", "CALL mysql.rds_show_configuration")
        .filter(sql -> ask(() -> server.errorOf(sql)) == 0)
        .findFirst()
        .map(this::pairs)
        .orElse(Map.of());
  }

  List<String> databases() {
    return rows("SHOW DATABASES").stream().map(row -> row[0]).toList();
  }

  List<Entry> entries(String database) {
    String sql =
        "SELECT TABLE_SCHEMA, TABLE_NAME, ENGINE, IFNULL(TABLE_ROWS, 0)"
            + " FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? ORDER BY TABLE_NAME";
    return listed.computeIfAbsent(
        database,
        any ->
            rows(sql, database).stream()
                .map(row -> new Entry(new TableName(row[0], row[1]), row[2], Long.valueOf(row[3])))
                .toList());
  }

  /** Its key is empty if it has none. */
  SourceTable table(TableName table) {
    requireReadable(table);
    Map<String, List<String>> indexes = new LinkedHashMap<>();
    for (String[] part :
        rows(
            "SELECT INDEX_NAME, COLUMN_NAME FROM information_schema.STATISTICS"
                + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND NON_UNIQUE = 0"
                + " ORDER BY INDEX_NAME, SEQ_IN_INDEX",
            table.database(),
            table.table())) {
      indexes.computeIfAbsent(part[0], any -> new ArrayList<>()).add(part[1]);
    }
    List<String> key = Objects.requireNonNullElse(indexes.remove("PRIMARY"), List.of());
    // A part that is an expression has no column.
    List<List<String>> uniques =
        indexes.values().stream().filter(parts -> !parts.contains(null)).toList();
    return new SourceTable(table.database(), table.table(), columns(table), key, uniques, null);
  }

  /** The statement that lets the user read a table, as a fix says it. */
  String grantOf(TableName table) {
    return "run GRANT SELECT ON %s TO %s.".formatted(table.quoted(), account());
  }

  String account() {
    return ask(server::account);
  }

  @Override
  public void close() {
    server.close();
  }

  private List<SourceColumn> columns(TableName table) {
    String sql =
        "SELECT COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IFNULL(NUMERIC_PRECISION, 0),"
            + " IFNULL(NUMERIC_SCALE, 0), COLLATION_NAME FROM information_schema.COLUMNS"
            + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION";
    return rows(sql, table.database(), table.table()).stream()
        .map(
            row ->
                new SourceColumn(
                    row[0],
                    row[1],
                    row[1].endsWith("int") && row[2].contains("unsigned"),
                    Integer.parseInt(row[3]),
                    Integer.parseInt(row[4]),
                    row[5]))
        .toList();
  }

  /** information_schema would hide the columns that a grant leaves out. */
  private void requireReadable(TableName table) {
    if (ask(() -> server.denies(table))) {
      throw new Refusal(
              Cause.ACCESS_DENIED,
              "The user %s may not read all of %s at %s.".formatted(login.user(), table, login),
              grantOf(table))
          .about(table.toString());
    }
  }

  private String spelt(String now, String formerly) {
    return isAtLeast(8, 2) ? now : formerly;
  }

  private Map<String, String> pairs(String sql) {
    Map<String, String> pairs = new HashMap<>();
    rows(sql).forEach(row -> pairs.put(row[0], row[1]));
    return pairs;
  }

  private List<String[]> rows(String sql, String... values) {
    return ask(() -> server.list(sql, Catalog::texts, values));
  }

  private <T> T ask(Supplier<T> question) {
    try {
      return question.get();
    } catch (IllegalStateException failure) {
      if (!(failure.getCause() instanceof SQLException cause)) {
        throw failure;
      } else if (cause.getErrorCode() != MysqlErrorNumbers.ER_SPECIFIC_ACCESS_DENIED_ERROR) {
        throw Connections.unreachable(login, cause);
      }
      throw new Refusal(
          Cause.ACCESS_DENIED,
          "The user %s may not read the binlog at %s.".formatted(login.user(), login),
          "run GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s.".formatted(account()));
    }
  }

  private static String[] texts(ResultSet row) throws SQLException {
    String[] texts = new String[row.getMetaData().getColumnCount()];
    for (int i = 0; i < texts.length; i++) {
      texts[i] = row.getString(i + 1);
    }
    return texts;
  }
}
