package io.hudijoin.source.mysql.cascade.flink;

import io.hudijoin.description.Secret;
import io.hudijoin.source.mysql.CapturedTable.Used;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Table;
import io.hudijoin.source.mysql.cascade.Database;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.MissingTables;
import io.hudijoin.source.mysql.snapshot.Chunks;
import io.hudijoin.source.mysql.snapshot.PendingCommits;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.values.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.SupplierWithException;

/** Reads the children of foreign keys from MySQL, with plain queries and no locks. */
final class ChildReader implements Database, AutoCloseable {
  private static final int PING_SECONDS = 5;

  private final Login login;
  private final Secret password;
  private Connection connection;

  ChildReader(Login login, Secret password) {
    this.login = login;
    this.password = password;
  }

  @Override
  public long binlogEnd() {
    return ask(() -> end(connected()));
  }

  @Override
  public String chunk(Table table, String start, Consumer<Object[]> rows) {
    return ask(
        () -> {
          if (!PendingCommits.await(connected())) {
            return start;
          }
          List<Used> columns = Used.of(table);
          Chunks chunks = new Chunks(connection, table.name(), columns, table.key());
          String from = start.isEmpty() ? Chunks.FIRST : start;
          Object end = chunks.after(from);
          // MySQL sorts long keys by their start, so a bound can come twice.
          String next = end == null || chunks.from(end).equals(from) ? null : chunks.from(end);
          read(chunks.select(from, next), columns, rows);
          return next;
        });
  }

  @Override
  public View view() {
    return ask(
        () -> {
          Connection own = login.connect(password.reveal());
          try (Statement statement = own.createStatement()) {
            own.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            long from = end(own);
            if (PendingCommits.await(own)) {
              statement.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
              return new Transaction(own, from, end(own));
            }
          } catch (SQLException e) {
            IOUtils.closeQuietly(own);
            throw e;
          }
          own.close();
          return null;
        });
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(connection);
  }

  private record Transaction(Connection connection, long from, long to) implements View {
    @Override
    public void select(
        Table table, List<String> names, List<Object[]> tuples, Consumer<Object[]> rows) {
      List<Used> columns = Used.of(table);
      String one =
          names.stream()
              .map(name -> " AND " + Tokens.quote(name) + " = ?")
              .collect(Collectors.joining("", "(TRUE", ")"));
      String sql =
          Chunks.query(
              table.name(), columns, String.join(" OR ", Collections.nCopies(tuples.size(), one)));
      int[] positions = table.positions(names);
      ask(
          () -> {
            PreparedStatement statement = connection.prepareStatement(sql);
            statement.setFetchSize(Integer.MIN_VALUE);
            int parameter = 1;
            for (Object[] tuple : tuples) {
              for (int i = 0; i < tuple.length; i++) {
                statement.setObject(parameter++, comparable(tuple[i], columns.get(positions[i])));
              }
            }
            read(statement, columns, rows);
            return null;
          });
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(connection);
    }
  }

  /** MySQL would compare a number with text as a DOUBLE. */
  private static Object comparable(Object cell, Used column) {
    if (cell instanceof String text && List.of("decimal", "bigint").contains(column.type())) {
      return new BigDecimal(text);
    }
    return cell instanceof byte[] bits && column.type().equals("bit")
        ? new BigDecimal(new BigInteger(1, bits))
        : cell;
  }

  private static void read(PreparedStatement query, List<Used> columns, Consumer<Object[]> rows)
      throws SQLException {
    try (query;
        ResultSet result = query.executeQuery()) {
      while (result.next()) {
        Object[] row = new Object[columns.size()];
        for (int i = 0; i < row.length; i++) {
          Object cell =
              switch (columns.get(i).kind()) {
                case BOOLEAN, INT, BIGINT -> result.getLong(i + 1);
                case FLOAT, DOUBLE -> result.getDouble(i + 1);
                case BYTES -> result.getBytes(i + 1);
                default -> result.getString(i + 1);
              };
          row[i] = result.wasNull() ? null : Values.canonical(cell, columns.get(i).kind());
        }
        rows.accept(row);
      }
    }
  }

  /** The server ends a connection that idles. */
  private Connection connected() throws SQLException {
    if (connection == null || !connection.isValid(PING_SECONDS)) {
      close();
      connection = login.connect(password.reveal());
    }
    return connection;
  }

  private static long end(Connection server) throws SQLException {
    BinlogPosition.End end = BinlogPosition.End.of(null, server);
    return BinlogPosition.of(end.file(), end.offset());
  }

  private static <T> T ask(SupplierWithException<T, SQLException> question) {
    try {
      return question.get();
    } catch (SQLException e) {
      throw MissingTables.explain(new IllegalStateException("MySQL did not give a child table", e));
    }
  }
}
