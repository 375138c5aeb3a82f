package io.hudijoin.source.mysql.cascade.flink;

import io.hudijoin.description.Secret;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Table;
import io.hudijoin.source.mysql.cascade.Database;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerErrors;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.snapshot.Chunks;
import io.hudijoin.source.mysql.snapshot.PendingCommits;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import io.hudijoin.source.mysql.values.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.SupplierWithException;

/** Reads the children of foreign keys from MySQL, with plain queries and no locks. */
final class ChildReader implements Database, AutoCloseable {
  private final SupplierWithException<Connection, SQLException> connect;
  private final ServerLookups server;
  private final long base;

  ChildReader(Login login, Secret password, long base) {
    this.base = base;
    connect = () -> login.connect(password.reveal());
    server = new ServerLookups(connect);
  }

  @Override
  public long binlogEnd() {
    return base + server.binlogEnd();
  }

  @Override
  public String chunk(Table table, String start, Consumer<Object[]> rows) {
    if (!new PendingCommits(server).await()) {
      return start;
    }
    List<UsedColumn> columns = table.columns();
    Chunks chunks = new Chunks(server, table.name(), columns, table.key());
    String from = start.isEmpty() ? Chunks.FIRST : start;
    Object end = chunks.after(from);
    // MySQL sorts long keys by their start, so a bound can come twice.
    String next = end == null || chunks.from(end).equals(from) ? null : chunks.from(end);
    try (PreparedStatement query = chunks.select(from, next)) {
      read(query, columns, rows);
    } catch (SQLException e) {
      throw failure(e, List.of(table.name()));
    }
    return next;
  }

  @Override
  public View view() {
    Connection own = null;
    try {
      own = connect.get();
      own.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      long from = binlogEnd();
      if (!new PendingCommits(server).await()) {
        own.close();
        return null;
      }
      own.createStatement().execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
      return new Transaction(own, from, binlogEnd());
    } catch (SQLException | IllegalStateException e) {
      IOUtils.closeQuietly(own);
      throw failure(e, List.of());
    }
  }

  @Override
  public void close() {
    server.close();
  }

  private record Transaction(Connection connection, long from, long to) implements View {
    @Override
    public void select(
        Table table, List<String> names, List<Object[]> tuples, Consumer<Object[]> rows) {
      List<UsedColumn> columns = table.columns();
      String one =
          names.stream()
              .map(name -> " AND " + Tokens.quote(name) + " = ?")
              .collect(Collectors.joining("", "(TRUE", ")"));
      String any = String.join(" OR ", Collections.nCopies(tuples.size(), one));
      String sql = Chunks.query(table.name(), columns, any);
      int[] positions = table.positions(names);
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        statement.setFetchSize(Integer.MIN_VALUE);
        int parameter = 1;
        for (Object[] tuple : tuples) {
          for (int i = 0; i < tuple.length; i++) {
            statement.setObject(parameter++, comparable(tuple[i], columns.get(positions[i])));
          }
        }
        read(statement, columns, rows);
      } catch (SQLException e) {
        throw failure(e, List.of(table.name()));
      }
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(connection);
    }
  }

  /** MySQL would compare a number with text as a DOUBLE. */
  private static Object comparable(Object cell, UsedColumn column) {
    if (cell instanceof String text && List.of("decimal", "bigint").contains(column.type())) {
      return new BigDecimal(text);
    }
    return cell instanceof byte[] bits && column.type().equals("bit")
        ? new BigDecimal(new BigInteger(1, bits))
        : cell;
  }

  private static void read(
      PreparedStatement query, List<UsedColumn> columns, Consumer<Object[]> rows)
      throws SQLException {
    try (ResultSet result = query.executeQuery()) {
      while (result.next()) {
        rows.accept(Values.canonical(Chunks.row(result, columns), columns));
      }
    }
  }

  private static RuntimeException failure(Exception cause, List<TableName> tables) {
    return ServerErrors.explain(
        new IllegalStateException("MySQL did not give a child table", cause), tables);
  }
}
