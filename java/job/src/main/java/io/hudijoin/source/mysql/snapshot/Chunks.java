package io.hudijoin.source.mysql.snapshot;

import io.debezium.jdbc.JdbcConnection;
import io.debezium.relational.TableId;
import io.hudijoin.error.Refusal;
import io.hudijoin.row.Kind;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.apache.flink.util.function.FunctionWithException;

/**
 * The snapshot's SQL. A chunk's bound is a number if the key is one integer. Otherwise it is a
 * condition on the whole key that holds from the bound on, so that only MySQL compares keys.
 */
public final class Chunks {
  public static final int ROWS = 16_384;

  /** Debezium's setting that holds a lower number of rows for a chunk. */
  public static final String SETTING = "hudijoin.chunk.rows";

  private static final long BYTES = 32L << 20;

  /** Flink CDC compares bounds with the last as text, and all others start with a parenthesis. */
  public static final String FIRST = "(TRUE)";

  private static final String LAST = "~";

  private final ServerLookups server;
  private final TableName table;
  private final List<UsedColumn> columns;
  private final List<UsedColumn> key;
  private final String keyList;
  private int mostRows = ROWS;

  public Chunks(
      ServerLookups server, TableName table, List<UsedColumn> columns, List<String> keyNames) {
    this.server = server;
    this.table = table;
    this.columns = columns;
    key = keyNames.stream().map(this::column).toList();
    keyList = key.stream().map(Chunks::name).collect(Collectors.joining(", "));
  }

  public static Chunks of(JdbcConnection jdbc, TableId id) {
    TableName table = DebeziumTableStub.name(id);
    Selection selection = Selection.of(jdbc.config());
    ServerLookups server = new ServerLookups(jdbc::connection);
    Chunks chunks = new Chunks(server, table, selection.inSnapshot(table), selection.key(table));
    chunks.mostRows =
        jdbc.config().getInteger(SETTING, jdbc.config().getInteger("database." + SETTING, ROWS));
    return chunks;
  }

  List<UsedColumn> columns() {
    return columns;
  }

  public boolean hasNumberBounds() {
    return key.size() == 1 && key.get(0).type().endsWith("int");
  }

  private UsedColumn column(String name) {
    return columns.stream()
        .filter(each -> each.name().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow();
  }

  /**
   * The first and the last bound, which are equal for a table that is one chunk. They are not null,
   * since Flink CDC asks again after a restore, and then goes on cutting from its saved bound.
   */
  public Object[] range() {
    if (after(FIRST) == null) {
      return new Object[] {LAST, LAST};
    }
    if (!hasNumberBounds()) {
      return new Object[] {FIRST, LAST};
    }
    return ask(
        "SELECT MIN(%s), MAX(%s) FROM %s".formatted(keyList, keyList, table.quoted()),
        row -> new Object[] {row.getBigDecimal(1), row.getBigDecimal(2)});
  }

  /**
   * With 0, Flink CDC asks for each bound. It must where a chunk has to be small, for wide rows or
   * for a rate, since an estimate that is too low makes chunks several times as large.
   */
  public long estimatedRows() {
    return rowsPerChunk() < ROWS ? 0 : statistic("TABLE_ROWS");
  }

  /** The bound that lies a chunk further on, or null if the table ends before. */
  public Object after(Object bound) {
    String literals = key.stream().map(Chunks::literal).collect(Collectors.joining(", "));
    // A key that is only declared may have a NULL, which would make a bound that no row passes.
    String known =
        key.stream()
            .map(each -> " AND " + name(each) + " IS NOT NULL")
            .collect(Collectors.joining());
    String sql =
        "SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT %d, 1) bound"
            .formatted(
                literals, keyList, table.quoted(), from(bound) + known, keyList, rowsPerChunk());
    return ask(sql, this::bound);
  }

  /** As {@link #after}, but with the last bound in place of null. */
  public Object next(Object bound) {
    return Objects.requireNonNullElse(after(bound), LAST);
  }

  /** Reads a chunk row by row. A null bound leaves that end open. */
  public PreparedStatement select(Object start, Object end) throws SQLException {
    String condition =
        from(start == null ? FIRST : start) + (end == null ? "" : " AND NOT " + from(end));
    Connection connection = server.connection();
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    PreparedStatement statement = connection.prepareStatement(query(table, columns, condition));
    statement.setFetchSize(Integer.MIN_VALUE);
    return statement;
  }

  public static String query(TableName table, List<UsedColumn> columns, String condition) {
    String values = columns.stream().map(Chunks::value).collect(Collectors.joining(", "));
    return "SELECT %s FROM %s WHERE %s".formatted(values, table.quoted(), condition);
  }

  /** The current row of such a query, in the form that {@code Values} takes. */
  public static Object[] row(ResultSet result, List<UsedColumn> columns) throws SQLException {
    Object[] row = new Object[columns.size()];
    for (int i = 0; i < row.length; i++) {
      Object cell =
          switch (columns.get(i).kind()) {
            case BOOLEAN, INT, BIGINT -> result.getLong(i + 1);
            case FLOAT, DOUBLE -> result.getDouble(i + 1);
            case BYTES -> result.getBytes(i + 1);
            default -> result.getString(i + 1);
          };
      row[i] = result.wasNull() ? null : cell;
    }
    return row;
  }

  /** The condition that holds from a bound on. It is a bound itself. */
  public String from(Object bound) {
    return bound instanceof BigDecimal number
        ? "(%s >= %s)".formatted(keyList, number.toPlainString())
        : (String) bound;
  }

  private Object bound(ResultSet row) throws SQLException {
    if (hasNumberBounds()) {
      return new BigDecimal(row.getString(1));
    }
    StringJoiner any = new StringJoiner(" OR ", "(", ")");
    StringBuilder equal = new StringBuilder();
    for (int i = 0; i < key.size(); i++) {
      String name = name(key.get(i));
      String literal =
          key.get(i).kind() == Kind.FLOAT || key.get(i).kind() == Kind.DOUBLE
              ? String.format(Locale.ROOT, "%.17e", row.getDouble(i + 1))
              : row.getString(i + 1);
      any.add(equal + name + (i + 1 < key.size() ? " > " : " >= ") + literal);
      equal.append(name).append(" = ").append(literal).append(" AND ");
    }
    return any.toString();
  }

  /** An expression for SQL that means the column's value. Text goes in hex, so it stays a value. */
  private static String literal(UsedColumn column) {
    String template =
        switch (column.type()) {
          case "enum", "set", "bit", "year" -> "CAST(CAST(# AS UNSIGNED) AS CHAR)";
          case "float", "double" -> "# * 1e0";
          case "date", "datetime", "timestamp" -> "QUOTE(CAST(# AS CHAR))";
          case "time" -> "CONCAT('CAST(', QUOTE(CAST(# AS CHAR)), ' AS TIME(6))')";
          default ->
              column.type().endsWith("int") || column.type().equals("decimal")
                  ? "CAST(# AS CHAR)"
                  : "CONCAT('_', CHARSET(#), ' x''', HEX(#), '''')";
        };
    return template.replace("#", name(column));
  }

  /** MySQL sends a FLOAT with six digits, and a DOUBLE whole. */
  private static String value(UsedColumn column) {
    String template =
        switch (column.kind()) {
          case BOOLEAN, INT, BIGINT -> column.type().endsWith("int") ? "#" : "# + 0 AS #";
          case FLOAT, DOUBLE -> "# * 1e0 AS #";
          case STRING, BYTES -> column.type().equals("decimal") ? "CAST(# + 0 AS CHAR) AS #" : "#";
          case DECIMAL, DATE, DATETIME, TIMESTAMP, TIME -> "CAST(# AS CHAR) AS #";
          default -> throw new IllegalStateException("MySQL has no " + column.kind());
        };
    return template.replace("#", name(column));
  }

  private static String name(UsedColumn column) {
    return Tokens.quote(column.name());
  }

  private long rowsPerChunk() {
    return Math.max(1, Math.min(mostRows, BYTES / Math.max(1, statistic("AVG_ROW_LENGTH"))));
  }

  private long statistic(String name) {
    // MySQL 8 would give figures that are up to a day old.
    server.value("/*!80003 SET information_schema_stats_expiry = 0 */");
    String sql =
        "SELECT %s FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
    return server
        .first(sql.formatted(name), row -> row.getLong(1), table.database(), table.table())
        .orElse(0L);
  }

  /** Null if the answer has no row. */
  private <T> T ask(String sql, FunctionWithException<ResultSet, T, SQLException> reader) {
    try {
      return server.first(sql, reader).orElse(null);
    } catch (Refusal gone) {
      throw gone.about(table.toString());
    }
  }
}
