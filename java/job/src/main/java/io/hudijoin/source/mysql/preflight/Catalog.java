package io.hudijoin.source.mysql.preflight;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.SourceTable;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerErrors;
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
import java.util.stream.Stream;

/**
 * Asks a MySQL server for its settings and tables, over one connection. Names go into its queries
 * as values, or quoted. Whatever fails is a refusal.
 */
final class Catalog extends ServerLookups {
  /** A line in a server's list of tables. A view has no engine. */
  record Entry(TableName name, String engine, long estimatedRows) {}

  final Login login;
  private final Map<String, List<Entry>> listed = new HashMap<>();
  private Map<String, String> settings;

  Catalog(Login login, String password) {
    super(() -> login.probe(password));
    this.login = login;
  }

  /** The global variables. */
  Map<String, String> settings() {
    if (settings == null) {
      settings = pairs("SHOW GLOBAL VARIABLES");
    }
    return settings;
  }

  /** Whether the names of databases and tables are read without regard to case. */
  boolean caseless() {
    return !remember("SELECT @@global.lower_case_table_names").equals("0");
  }

  /** A name as the server compares it. */
  String folded(String name) {
    return caseless() ? name.toLowerCase(Locale.ROOT) : name;
  }

  BinlogStatus requireBinlog() {
    return binlogStatus().orElseThrow(() -> ServerRules.binlogOff(login));
  }

  /** This statement needs the same grant as the stream, and disturbs no reader. */
  void requireBinlogStream() {
    value(spelt("SHOW REPLICAS", "SHOW SLAVE HOSTS"));
  }

  boolean isReplica() {
    return first(spelt("SHOW REPLICA STATUS", "SHOW SLAVE STATUS"), row -> true).isPresent();
  }

  /** The settings of Amazon RDS or Aurora. Empty elsewhere, or if the user may not ask. */
  Map<String, String> rdsConfiguration() {
    return Stream.of(
            "SELECT name, value FROM mysql.rds_configuration", "CALL mysql.rds_show_configuration")
        .filter(sql -> errorOf(sql) == 0)
        .findFirst()
        .map(this::pairs)
        .orElse(Map.of());
  }

  List<String> databases() {
    return list("SHOW DATABASES", row -> row.getString(1));
  }

  List<Entry> entries(String database) {
    String sql =
        "SELECT TABLE_SCHEMA, TABLE_NAME, ENGINE, IFNULL(TABLE_ROWS, 0)"
            + " FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? ORDER BY TABLE_NAME";
    return listed.computeIfAbsent(database, any -> list(sql, Catalog::entry, database));
  }

  private static Entry entry(ResultSet row) throws SQLException {
    TableName name = new TableName(row.getString(1), row.getString(2));
    return new Entry(name, row.getString(3), row.getLong(4));
  }

  /** The names of a database's tables, without its views. It is cheaper than {@link #entries}. */
  List<String> names(String database) {
    String sql =
        "SELECT TABLE_NAME FROM information_schema.TABLES"
            + " WHERE TABLE_SCHEMA = ? AND TABLE_TYPE = 'BASE TABLE'";
    return list(sql, row -> row.getString(1), database);
  }

  List<String> notNullColumns(TableName table) {
    String sql =
        "SELECT COLUMN_NAME FROM information_schema.COLUMNS"
            + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND IS_NULLABLE = 'NO'";
    return list(sql, row -> row.getString(1), table.database(), table.table());
  }

  boolean hasIndexFrom(TableName table, String column) {
    String sql =
        "SELECT 1 FROM information_schema.STATISTICS"
            + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND COLUMN_NAME = ? AND SEQ_IN_INDEX = 1";
    return value(sql, table.database(), table.table(), column) != null;
  }

  /** Its key is the primary key, or empty. */
  SourceTable table(TableName table) {
    // information_schema would hide the columns that a grant leaves out.
    if (denies(table)) {
      String found =
          "The user %s may not read all of %s at %s.".formatted(login.user(), table, login);
      throw Cause.ACCESS_DENIED.refusal(found, grantOf(table)).about(table.toString());
    }
    Map<String, List<String>> indexes = new LinkedHashMap<>();
    each(
        "SELECT INDEX_NAME, COLUMN_NAME FROM information_schema.STATISTICS"
            + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND NON_UNIQUE = 0"
            + " ORDER BY INDEX_NAME, SEQ_IN_INDEX",
        row ->
            indexes
                .computeIfAbsent(row.getString(1), any -> new ArrayList<>())
                .add(row.getString(2)),
        table.database(),
        table.table());
    List<String> key = Objects.requireNonNullElse(indexes.remove("PRIMARY"), List.of());
    // A part that is an expression has no column.
    List<List<String>> uniques =
        indexes.values().stream().filter(parts -> !parts.contains(null)).toList();
    return new SourceTable(
        table.database(), table.table(), columns(table), key, uniques, null, null, null);
  }

  /** The statement that lets the user read a table, as a fix says it. */
  String grantOf(TableName table) {
    return "run GRANT SELECT ON %s TO %s.".formatted(table.quoted(), account());
  }

  private List<SourceColumn> columns(TableName table) {
    String sql =
        "SELECT COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IFNULL(NUMERIC_PRECISION, 0),"
            + " IFNULL(NUMERIC_SCALE, 0), COLLATION_NAME FROM information_schema.COLUMNS"
            + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION";
    return list(sql, Catalog::column, table.database(), table.table());
  }

  private static SourceColumn column(ResultSet row) throws SQLException {
    String type = row.getString(2);
    boolean unsigned = type.endsWith("int") && row.getString(3).contains("unsigned");
    return new SourceColumn(
        row.getString(1), type, unsigned, row.getInt(4), row.getInt(5), row.getString(6));
  }

  private Map<String, String> pairs(String sql) {
    Map<String, String> pairs = new HashMap<>();
    each(sql, row -> pairs.put(row.getString(1), row.getString(2)));
    return pairs;
  }

  @Override
  protected Refusal failure(String sql, SQLException cause) {
    if (cause.getErrorCode() != MysqlErrorNumbers.ER_SPECIFIC_ACCESS_DENIED_ERROR) {
      return Connections.unreachable(login, ServerErrors.explain(cause, List.of()));
    }
    return Cause.ACCESS_DENIED.refusal(
        "The user %s may not read the binlog at %s.".formatted(login.user(), login),
        "run GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s.".formatted(account()));
  }
}
