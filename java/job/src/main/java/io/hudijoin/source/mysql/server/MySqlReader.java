package io.hudijoin.source.mysql.server;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.SourceTable;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.row.Schema;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.StringData;
import org.apache.flink.util.IOUtils;

/** Reads MySQL with plain queries, not through Flink CDC. It takes no locks. */
public final class MySqlReader implements AutoCloseable {
  private static final int RANGE_ROWS = 50_000;

  /** Those that compare with a user variable as they sort. */
  private static final String RANGED_TYPES =
      "(tiny|small|medium|big)?int|decimal|(var)?(char|binary)";

  private final Server server;
  private final Connection connection;
  private final ServerLookups session;

  public MySqlReader(Server server, String password) {
    this.server = server;
    try {
      connection = Login.of(server).connect(password);
    } catch (SQLException e) {
      throw failed(e);
    }
    // A range's bounds are variables of the session, so a cut must not be mended.
    session =
        new ServerLookups(() -> connection) {
          @Override
          protected Refusal failure(String sql, SQLException cause) {
            return failed(cause);
          }
        };
  }

  /**
   * {@code table} has the columns that the job uses. The schema's others are NULL, as in the job,
   * but for the names among the {@code metadata}.
   */
  public void read(
      SourceTable table, Schema schema, Map<String, String> metadata, Consumer<Object[]> rows) {
    requireDeclaredKey(table);
    requireDistinctKeys(table);
    String label = table.shards() == null ? null : table.shards().column();
    List<MySqlValue> values =
        table.columns().stream()
            .filter(each -> !each.name().equals(label))
            .map(each -> MySqlValue.of(each, schema))
            .toList();
    String select =
        values.stream().map(MySqlValue::sql).collect(Collectors.joining(", ", "SELECT ", ""));
    for (TableName name : names(table)) {
      Object[] blank = new Object[schema.columns().size()];
      TableName shard = server.access().caseless() ? name.lowerCase() : name;
      metadata.forEach(
          (column, what) ->
              blank[schema.names().indexOf(column)] =
                  switch (what) {
                    case FromMySql.DATABASE_NAME -> StringData.fromString(shard.database());
                    case FromMySql.TABLE_NAME -> StringData.fromString(shard.table());
                    default -> null;
                  });
      if (label != null) {
        blank[schema.names().indexOf(label)] = StringData.fromString(shard.toString());
      }
      try {
        Consumer<String> query =
            from -> session.each(select + from, row -> pass(row, values, blank, rows));
        inRanges(table, name, query);
      } catch (Refusal refusal) {
        throw refusal.about(name.toString());
      }
    }
  }

  /** Refuses a key that no index ensures, if it is NULL in a row or the same in two. */
  public void requireDeclaredKey(SourceTable table) {
    if (!table.hasDeclaredKey()) {
      return;
    }
    List<String> parts = key(table).stream().map(Tokens::quote).toList();
    String shown =
        keyColumns(table)
            .sorted(Comparator.comparing(column -> table.key().indexOf(column.name())))
            .map(MySqlReader::shown)
            .collect(Collectors.joining(", ", "SELECT CONCAT_WS(', ', ", ")"));
    String groups = "GROUP BY %s HAVING COUNT(*) > 1".formatted(String.join(", ", parts));
    String nulls = "WHERE " + String.join(" <=> NULL OR ", parts) + " <=> NULL";
    Optional<String> fault =
        first(table, "SELECT 1", nulls)
            .map(any -> "is NULL in a row")
            .or(() -> first(table, shown, groups).map("is (%s) in several rows"::formatted));
    if (fault.isPresent()) {
      String name = table.database() + "." + table.name();
      throw Cause.BAD_ROW
          .refusal(
              "The key %s that is declared for %s %s.".formatted(key(table), name, fault.get()),
              "declare columns that are unique and never NULL, or correct the rows in MySQL.")
          .about(name);
    }
  }

  private static String shown(SourceColumn column) {
    boolean bytes = column.dataType().matches(".*(binary|blob)|bit");
    return (bytes ? "HEX(%s)" : "CONVERT(%s USING utf8mb4)").formatted(Tokens.quote(column.name()));
  }

  /** Whether a column of dates holds 0000-00-00, in any shard. */
  public boolean hasZeroDate(SourceTable table, String column) {
    return first(table, "SELECT 1", "WHERE " + Tokens.quote(column) + " + 0 = 0").isPresent();
  }

  /**
   * Refuses a server's tables in which two keys would be one. It scans those whose key can. A
   * source that {@code resumes} checks each change, and is spared the scan for codes that Unicode
   * lacks.
   */
  public static void requireDistinctKeys(Server server, String password, boolean resumes) {
    Predicate<String> doubtful = resumes ? Collation::isAmbiguous : Collation::mayLoseCodes;
    List<SourceTable> tables =
        server.tables().stream().filter(table -> hasKey(table, doubtful)).toList();
    if (!tables.isEmpty()) {
      try (MySqlReader mysql = new MySqlReader(server, password)) {
        tables.forEach(mysql::requireDistinctKeys);
      }
    }
  }

  private static boolean hasKey(SourceTable table, Predicate<String> collation) {
    return keyColumns(table).map(SourceColumn::collation).anyMatch(collation);
  }

  private void requireDistinctKeys(SourceTable table) {
    if (!hasKey(table, Collation::mayLoseCodes)) {
      return;
    }
    List<String> parts = keyColumns(table).map(MySqlReader::inUnicode).toList();
    String shown =
        parts.stream()
            .map(part -> "CONVERT(MIN(" + part + ") USING utf8mb4)")
            .collect(Collectors.joining(", "));
    String doubtful =
        keyColumns(table)
            .filter(each -> Collation.mayLoseCodes(each.collation()))
            .map(MySqlReader::mayMeetAnother)
            .collect(Collectors.joining(" OR "));
    String groups = " GROUP BY " + String.join(", ", parts) + " HAVING COUNT(*) > 1";
    Optional<String> key =
        first(table, "SELECT CONCAT_WS(', ', " + shown + ")", "WHERE " + doubtful + groups);
    if (key.isPresent()) {
      throw Cause.BAD_ROW
          .refusal(
              ("Two rows of %s.%s have the key (%s), in different codes of their character set for"
                   + " the same character. A Hudi table holds Unicode, so they would be one row.")
                  .formatted(table.database(), table.name(), key.get()),
              "give one of them another key.")
          .about(table.database() + "." + table.name());
    }
  }

  /** In most character sets only the codes that Unicode lacks meet, and few rows have one. */
  private static String mayMeetAnother(SourceColumn column) {
    return Collation.isAmbiguous(column.collation())
        ? "TRUE"
        : "INSTR(%1$s, x'3f') OR INSTR(%1$s, x'efbfbd')".formatted(inUnicode(column));
  }

  private static String inUnicode(SourceColumn column) {
    return (column.collation() == null ? "%s" : "CAST(CONVERT(%s USING utf8mb4) AS BINARY)")
        .formatted(Tokens.quote(column.name()));
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(connection);
  }

  /** Without the column that names a shard. */
  private static List<String> key(SourceTable table) {
    return table.key().subList(table.shards() == null ? 0 : 1, table.key().size());
  }

  private static Stream<SourceColumn> keyColumns(SourceTable table) {
    return table.columns().stream().filter(column -> key(table).contains(column.name()));
  }

  /** The first value that a query gives for the table, or for any of its shards. */
  private Optional<String> first(SourceTable table, String select, String rest) {
    for (TableName name : names(table)) {
      String sql = "%s FROM %s %s LIMIT 1".formatted(select, name.quoted(), rest);
      Optional<String> found = session.first(sql, row -> String.valueOf(row.getString(1)));
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** The table, or all of its shards. */
  private List<TableName> names(SourceTable table) {
    if (table.shards() == null) {
      return List.of(new TableName(table.database(), table.name()));
    }
    boolean caseless = server.access().caseless();
    Predicate<TableName> isShard =
        TableName.matching(table.shards().databases(), table.shards().tables(), caseless);
    return session.tables().stream().filter(isShard).toList();
  }

  /**
   * Gives {@code query} the FROM and WHERE of each range of the first key column, so that no query
   * holds a snapshot for long.
   */
  private void inRanges(SourceTable table, TableName name, Consumer<String> query) {
    String first = key(table).get(0);
    boolean ranged =
        keyColumns(table)
            .anyMatch(each -> each.name().equals(first) && each.dataType().matches(RANGED_TYPES));
    String key = Tokens.quote(first);
    String from = " FROM " + name.quoted();
    String rest = from + " WHERE TRUE";
    while (ranged && findBound(key, rest)) {
      query.accept(rest + " AND " + key + " <= @high");
      session.value("SET @low = @high");
      rest = from + " WHERE " + key + " > @low";
    }
    query.accept(rest);
  }

  /** The bound stays in the server, where it keeps its type and its collation. */
  private boolean findBound(String key, String rest) {
    session.value(
        "SET @high = (SELECT %s%s ORDER BY %s LIMIT 1 OFFSET %d)"
            .formatted(key, rest, key, RANGE_ROWS));
    return session.holds("@high IS NOT NULL");
  }

  private void pass(
      ResultSet result, List<MySqlValue> values, Object[] blank, Consumer<Object[]> rows)
      throws SQLException {
    try {
      Object[] row = blank.clone();
      for (int i = 0; i < values.size(); i++) {
        row[values.get(i).position()] = values.get(i).read(result, i + 1);
      }
      rows.accept(row);
    } catch (RuntimeException e) {
      // Closing would first read all the rest.
      connection.abort(Runnable::run);
      throw e;
    }
  }

  private Refusal failed(SQLException cause) {
    int error = cause.getErrorCode();
    return new Refusal(
        error == MysqlErrorNumbers.ER_ACCESS_DENIED_ERROR
            ? Cause.ACCESS_DENIED
            : ServerErrors.cause(error),
        "MySQL at %s:%d could not be read: %s"
            .formatted(server.host(), server.port(), cause.getMessage().lines().findFirst().get()),
        "try again once the server answers and has the job's tables and columns.");
  }
}
