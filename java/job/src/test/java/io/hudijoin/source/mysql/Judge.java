package io.hudijoin.source.mysql;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ByteArrayEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.NullEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import io.debezium.relational.history.TableChanges.TableChange;
import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.Cascades;
import io.hudijoin.error.Refusal;
import io.hudijoin.plan.Reliance;
import io.hudijoin.plan.Reliance.LookUp;
import io.hudijoin.plan.types.MySqlTypes;
import io.hudijoin.row.Schema;
import io.hudijoin.source.mysql.CapturedTable.Used;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.history.Templates;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.statement.Session;
import io.hudijoin.source.mysql.statement.Statement;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Field;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;

/**
 * Follows a real binlog's statements as a job does, but without Flink, so that tests can try
 * thousands. It takes a line of JSON for each request, and answers with one.
 */
final class Judge {
  record Account(int port, String user, String password) {}

  /**
   * Shards of the pattern {@code tables}, with the columns that {@code model} has.
   *
   * @param keyless the layout is saved without its foreign keys, as by the first release
   */
  record Watch(
      TableName model, String tables, List<String> used, List<String> unique, boolean keyless) {}

  /** Starts anew at a place if {@code watch} is set, and otherwise follows up to the end. */
  record Request(Watch watch, String file, long position, TableName show) {}

  /** {@code fits} says whether the job's stream could hold the table as the server has it. */
  record Verdict(String refusal, ColumnLayout followed, ColumnLayout actual, boolean fits) {}

  private final Account account;
  private final ServerLookups server;
  private final List<TableChange> saved = new ArrayList<>();
  private Selection selection;
  private TableDefinitions layouts;
  private String file;
  private long position;

  private Judge(Account account) {
    this.account = account;
    Login login = new Login("127.0.0.1", account.port, account.user, "disabled", null);
    server =
        new ServerLookups(
            new JdbcConnection(
                JdbcConfiguration.empty(), any -> login.connect(account.password), "`", "`"));
  }

  public static void main(String[] arguments) throws IOException {
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    LogManager.getLogManager().reset();
    Judge judge = new Judge(Json.parse(in.readLine(), Account.class));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      Request request = Json.parse(line, Request.class);
      out.println(
          Json.print(request.watch == null ? judge.follow(request.show) : judge.start(request)));
    }
  }

  private Verdict start(Request request) {
    Watch watch = request.watch;
    ColumnLayout model = server.layout(watch.model);
    List<Field> fields =
        watch.used.stream().map(name -> model.fields().get(model.indexOf(name))).toList();
    Schema schema =
        new Schema(
            fields.stream().map(each -> MySqlTypes.column(each.described())).toList(), model.key());
    CapturedTable stream =
        new CapturedTable(
            watch.tables,
            watch.model.database(),
            watch.tables,
            "_shard",
            schema,
            fields.stream()
                .map(each -> new Used(each.name(), each.type(), schema.column(each.name()).kind()))
                .toList(),
            model.key(),
            List.of("copy"),
            new Reliance(
                watch.unique.isEmpty() ? List.of() : List.of(new LookUp("wide", watch.unique)),
                List.of()));
    boolean caseless = !server.remember("SELECT @@lower_case_table_names").equals("0");
    // Foreign keys are followed in layouts, with no grant on their parents.
    Cascades spared = new Cascades(false, List.of(), List.of(watch.tables));
    selection = new Selection(new Selection.Spec(List.of(stream), caseless, spared));
    Map<TableName, ColumnLayout> known = Templates.find(selection, server);
    if (request.show != null) {
      known.put(request.show, watch.keyless ? Json.with(model, "foreignKeys", null) : model);
    }
    saved.clear();
    known.forEach(
        (table, layout) -> saved.add(DebeziumTableStub.forBinlog(table, layout, selection)));
    layouts = null;
    file = request.file;
    position = request.position;
    return null;
  }

  private Verdict follow(TableName table) throws IOException {
    String refusal = null;
    layouts = layouts == null ? new TableDefinitions(saved, selection, server) : layouts;
    try {
      for (Event event : statements()) {
        layouts.follow(statement(event), file, event.<EventHeaderV4>getHeader().getNextPosition());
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

  private List<Event> statements() throws IOException {
    EventDeserializer deserializer = new EventDeserializer();
    for (EventType type : EventType.values()) {
      if (EventType.isRowMutation(type)) {
        deserializer.setEventDataDeserializer(type, new NullEventDataDeserializer());
      }
    }
    deserializer.setEventDataDeserializer(EventType.QUERY, new ByteArrayEventDataDeserializer());
    BinaryLogClient client =
        new BinaryLogClient("127.0.0.1", account.port, account.user, account.password);
    client.setEventDeserializer(deserializer);
    client.setBlocking(false);
    client.setKeepAlive(false);
    client.setBinlogFilename(file);
    client.setBinlogPosition(position);
    List<Event> events = new ArrayList<>();
    client.registerEventListener(events::add);
    client.connect();
    position = client.getBinlogPosition();
    events.removeIf(event -> event.getHeader().getEventType() != EventType.QUERY);
    return events;
  }

  private static Statement statement(Event event) throws IOException {
    ByteArrayInputStream in =
        new ByteArrayInputStream(event.<ByteArrayEventData>getData().getData());
    in.read(11);
    Session session = new Session(in.read(in.readInteger(2)));
    String database = in.readZeroTerminatedString();
    return new Statement(
        new String(in.read(in.available()), StandardCharsets.UTF_8), database, session);
  }
}
