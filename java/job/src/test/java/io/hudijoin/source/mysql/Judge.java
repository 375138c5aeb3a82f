package io.hudijoin.source.mysql;

import com.github.shyiko.mysql.binlog.event.EventType;
import io.debezium.config.Configuration;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.hudijoin.codec.Json;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.Selections.Watch;
import io.hudijoin.source.mysql.binlog.Binlog;
import io.hudijoin.source.mysql.binlog.BinlogReader;
import io.hudijoin.source.mysql.binlog.Event;
import io.hudijoin.source.mysql.history.CurrentDefinitions;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.snapshot.Chunks;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Follows a real binlog's statements as a job does, but without Flink, so that tests can try
 * thousands. It also cuts a table into chunks. It takes a line of JSON for each request, and
 * answers with one.
 */
final class Judge {
  record Account(int port, String user, String password) {}

  /** Cuts {@code chunks}, or starts to {@code watch} at a place, or else follows up to the end. */
  record Request(Watch chunks, Watch watch, String file, long position, TableName show) {}

  /** {@code fits} says whether the job's stream could hold the table as the server has it. */
  record Verdict(String refusal, ColumnLayout followed, ColumnLayout actual, boolean fits) {}

  private final ServerLookups server;
  private final Binlog binlog;
  private Selection selection;
  private TableDefinitions layouts;
  private String file;
  private long position;

  private Judge(Account account) {
    Login login = new Login("127.0.0.1", account.port, account.user, "disabled", null);
    server = new ServerLookups(login, account.password);
    Configuration settings =
        Configuration.create()
            .with(MySqlConnectorConfig.SERVER_NAME, "judge")
            .with(MySqlConnectorConfig.HOSTNAME, login.host())
            .with(MySqlConnectorConfig.PORT, login.port())
            .with(MySqlConnectorConfig.USER, login.user())
            .with(MySqlConnectorConfig.PASSWORD, account.password)
            .build();
    binlog = new Binlog(new MySqlConnectorConfig(settings), server, () -> true);
  }

  public static void main(String[] arguments) throws IOException, SQLException {
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    Judge judge = new Judge(Json.parse(in.readLine(), Account.class));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      out.println(Json.print(judge.answer(Json.parse(line, Request.class))));
    }
  }

  private Object answer(Request request) throws IOException, SQLException {
    if (request.chunks != null) {
      return chunks(request.chunks);
    }
    return request.watch == null ? follow(request.show) : start(request);
  }

  /** The values of the last used column in each chunk. */
  private List<List<Long>> chunks(Watch watch) throws SQLException {
    TableName table = watch.model();
    Selection read = Selections.of(watch, server.find(table).orElseThrow(), false, false);
    Chunks chunks = new Chunks(server, table, read.used(table), read.key(table));
    List<List<Long>> all = new ArrayList<>();
    for (Object start = Chunks.FIRST; start != null; ) {
      Object end = chunks.after(start);
      List<Long> values = new ArrayList<>();
      try (PreparedStatement query = chunks.select(start, end);
          ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          values.add(rows.getLong(watch.used().size()));
        }
      }
      all.add(values);
      start = end;
    }
    return all;
  }

  private Verdict start(Request request) {
    boolean caseless = !server.remember("SELECT @@lower_case_table_names").equals("0");
    ColumnLayout model = server.find(request.watch.model()).orElseThrow();
    selection = Selections.of(request.watch, model, caseless, false);
    Map<TableName, ColumnLayout> known = new CurrentDefinitions(selection, server).all();
    if (request.show == null) {
      known.remove(request.watch.model());
    }
    layouts = new TableDefinitions(known, selection, server);
    file = request.file;
    position = request.position;
    return null;
  }

  private Verdict follow(TableName table) throws IOException {
    String refusal = null;
    try (BinlogReader reader = binlog.read(file, position)) {
      for (Event event = reader.next(); event != null; event = reader.next()) {
        position = event.end();
        if (event.type() == EventType.QUERY) {
          layouts.follow(layouts.decode(event), file, position);
        }
      }
    } catch (Refusal e) {
      refusal = e.getMessage();
    }
    ColumnLayout actual = server.find(table).orElse(null);
    return new Verdict(
        refusal, layouts.layout(table), actual, actual != null && fits(table, actual));
  }

  private boolean fits(TableName table, ColumnLayout layout) {
    try {
      selection.requireFit(table, layout);
      return selection.lookUps(table).stream().allMatch(each -> layout.uniqueOn(each.columns()));
    } catch (Refusal misfit) {
      return false;
    }
  }
}
