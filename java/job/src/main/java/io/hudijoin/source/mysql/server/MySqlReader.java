package io.hudijoin.source.mysql.server;

import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.JobDescription.Shards;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.JobDescription.SourceTable;
import io.hudijoin.error.Refusal;
import io.hudijoin.row.Schema;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.StringData;
import org.apache.flink.util.IOUtils;

/** Reads MySQL with plain queries, not through Flink CDC. It takes no locks. */
public final class MySqlReader implements AutoCloseable {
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

  public MySqlReader(Server server, String password) {
    this.server = server;
    try {
      connection = Login.of(server).connect(password);
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  public BinlogPosition.End binlogEnd() {
    try {
      return BinlogPosition.End.of(server.id(), connection);
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /**
   * {@code table} has the columns that the job uses. The schema's others are NULL, as in the job.
   */
  public void read(SourceTable table, Schema schema, Consumer<Object[]> rows) {
    requireDistinctKeys(table);
    try {
      if (table.shards() == null) {
        read(table, table.database(), table.name(), schema, rows);
        return;
      }
      int position = schema.names().indexOf(table.shards().column());
      Set<String> stored = new HashSet<>(schema.names());
      stored.remove(table.shards().column());
      for (List<String> shard : shards(table.shards())) {
        String name = String.join(".", shard);
        StringData label =
            StringData.fromString(
                server.access().caseless() ? name.toLowerCase(Locale.ROOT) : name);
        read(
            table.keeping(stored),
            shard.get(0),
            shard.get(1),
            schema,
            row -> {
              row[position] = label;
              rows.accept(row);
            });
      }
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** Whether a column of dates holds 0000-00-00, in any shard. */
  public boolean hasZeroDate(SourceTable table, String column) {
    return first(table, "SELECT 1", "WHERE " + quote(column) + " + 0 = 0").isPresent();
  }

  /**
   * Refuses a server's tables in which two keys would be one. It scans those whose key can. A
   * source that {@code resumes} checks each change, and is spared the scan for codes that Unicode
   * lacks.
   */
  public static void requireDistinctKeys(Server server, String password, boolean resumes) {
    List<SourceTable> tables =
        server.tables().stream()
            .filter(
                table -> hasKey(table, resumes ? Collation::isAmbiguous : Collation::mayLoseCodes))
            .toList();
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
    // In most character sets only the codes that Unicode lacks meet, and few rows have one.
    String doubtful =
        keyColumns(table)
            .filter(each -> Collation.mayLoseCodes(each.collation()))
            .map(
                each ->
                    Collation.isAmbiguous(each.collation())
                        ? "TRUE"
                        : "INSTR(%1$s, x'3f') OR INSTR(%1$s, x'efbfbd')".formatted(inUnicode(each)))
            .collect(Collectors.joining(" OR "));
    Optional<String> key =
        first(
            table,
            "SELECT CONCAT_WS(', ', " + shown + ")",
            "WHERE " + doubtful + " GROUP BY " + String.join(", ", parts) + " HAVING COUNT(*) > 1");
    if (key.isPresent()) {
      throw new Refusal(
          ("Two rows of %s.%s have the key (%s), in different codes of their character set for the"
                  + " same character. A Hudi table holds Unicode, so they would be one row.")
              .formatted(table.database(), table.name(), key.get()),
          "give one of them another key.");
    }
  }

  private static String inUnicode(SourceColumn column) {
    return (column.collation() == null ? "%s" : "CAST(CONVERT(%s USING utf8mb4) AS BINARY)")
        .formatted(quote(column.name()));
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(connection);
  }

  static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  private static Stream<SourceColumn> keyColumns(SourceTable table) {
    List<String> key = table.key().subList(table.shards() == null ? 0 : 1, table.key().size());
    return table.columns().stream().filter(column -> key.contains(column.name()));
  }

  /** The first value that a query gives for the table, or for any of its shards. */
  private Optional<String> first(SourceTable table, String select, String rest) {
    try (Statement statement = connection.createStatement()) {
      for (List<String> name :
          table.shards() == null
              ? List.of(List.of(table.database(), table.name()))
              : shards(table.shards())) {
        ResultSet found =
            statement.executeQuery(
                "%s FROM %s.%s %s LIMIT 1"
                    .formatted(select, quote(name.get(0)), quote(name.get(1)), rest));
        if (found.next()) {
          return Optional.of(String.valueOf(found.getString(1)));
        }
      }
      return Optional.empty();
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** The database and the name of each. */
  private List<List<String>> shards(Shards shards) throws SQLException {
    int flags = server.access().caseless() ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0;
    Pattern databases = Pattern.compile(shards.databases(), flags);
    Pattern tables = Pattern.compile(shards.tables(), flags);
    List<List<String>> found = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      ResultSet all =
          statement.executeQuery(
              "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES"
                  + " WHERE TABLE_TYPE = 'BASE TABLE'"
                  + " AND TABLE_SCHEMA NOT IN ('mysql', 'performance_schema', 'sys')");
      while (all.next()) {
        if (databases.matcher(all.getString(1)).matches()
            && tables.matcher(all.getString(2)).matches()) {
          found.add(List.of(all.getString(1), all.getString(2)));
        }
      }
    }
    return found;
  }

  /** Goes through ranges of the first key column, so that no query holds a snapshot for long. */
  private void read(
      SourceTable table, String database, String name, Schema schema, Consumer<Object[]> rows)
      throws SQLException {
    String from = " FROM " + quote(database) + "." + quote(name);
    String first = table.key().get(table.shards() == null ? 0 : 1);
    String key = quote(first);
    List<MySqlValue> values =
        table.columns().stream()
            .map(each -> new MySqlValue(each, schema.column(each.name())))
            .toList();
    String select =
        values.stream().map(MySqlValue::sql).collect(Collectors.joining(", ", "SELECT ", from));
    String range = " WHERE TRUE";
    while (isRanged(table, first) && findBound(key, from + range)) {
      query(select + range + " AND " + key + " <= @high", values, schema, rows);
      try (Statement statement = connection.createStatement()) {
        statement.execute("SET @low = @high");
      }
      range = " WHERE " + key + " > @low";
    }
    query(select + range, values, schema, rows);
  }

  private static boolean isRanged(SourceTable table, String key) {
    return table.columns().stream()
        .filter(column -> column.name().equals(key))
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

  private void query(String sql, List<MySqlValue> values, Schema schema, Consumer<Object[]> rows)
      throws SQLException {
    int[] positions = schema.positions(values.stream().map(each -> each.column().name()).toList());
    try (Statement statement = connection.createStatement()) {
      // The driver's sign to pass rows on as they come.
      statement.setFetchSize(Integer.MIN_VALUE);
      ResultSet result = statement.executeQuery(sql);
      try {
        while (result.next()) {
          Object[] row = new Object[schema.columns().size()];
          for (int i = 0; i < positions.length; i++) {
            row[positions[i]] = values.get(i).read(result, i + 1);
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
        "try again once the server answers and has the job's tables and columns.");
  }
}
