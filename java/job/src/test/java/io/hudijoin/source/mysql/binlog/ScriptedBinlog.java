package io.hudijoin.source.mysql.binlog;

import static io.hudijoin.source.mysql.server.FakeServer.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.github.shyiko.mysql.binlog.event.EventType;
import io.debezium.relational.Table;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.Selections;
import io.hudijoin.source.mysql.Selections.Watch;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.server.FakeServer;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.RowImages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Follows events that a test writes, as a job does that reads the table shop.t. */
public final class ScriptedBinlog implements BinlogFollower.Sink {
  /** The type and metadata of an INT in a table map. */
  public static final String INT = "03";

  private static final Event.File FILE = new Event.File(FakeServer.FILE, 1);
  private static final Map<String, Long> SQL_MODES =
      Map.of("lax", 0L, "padding", 1L << 31, "ansi", 1L << 21 | 1 << 2 | 1);

  public final FakeServer server;
  public final TableDefinitions definitions;

  /** Each change that came out, as "old key > new row". Bytes are in hex. */
  public final List<String> changes = new ArrayList<>();

  private final BinlogFollower follower;
  private final Map<String, String> session = new HashMap<>();
  private long position;

  /** The job uses the columns id and v, and the server has no table any more when it is asked. */
  public static ScriptedBinlog of(String definition) {
    ScriptedBinlog binlog = new ScriptedBinlog(new FakeServer().with("t", definition), "t", "id,v");
    binlog.server.defined.clear();
    return binlog;
  }

  /** {@code tables} is a pattern, and a look-up rests on the {@code unique} columns. */
  public ScriptedBinlog(FakeServer server, String tables, String used, String... unique) {
    this.server = server;
    Watch watch = new Watch(name("t"), tables, List.of(used.split(",")), List.of(unique));
    Selection selection = Selections.of(watch, server.defined.get(name("t")), false, false);
    Map<TableName, ColumnLayout> known = new HashMap<>(server.defined);
    known.put(TableName.ofDatabase("shop"), ColumnLayout.ofDatabase(server.defaultOf("utf8mb4")));
    known
        .entrySet()
        .removeIf(
            each ->
                each.getValue() == null
                    || server.denies(each.getKey())
                    || !selection.follows(each.getKey(), each.getValue()));
    definitions = new TableDefinitions(known, selection, server);
    BinlogCursor cursor = new BinlogCursor(BinlogCursor.at(FILE, Binlog.FIRST_EVENT, null));
    follower = new BinlogFollower(new Binlog(null, server, () -> true), definitions, cursor, this);
  }

  /**
   * The server logs all of the statements, and then the job reads them. One that starts with SET
   * changes the session, which is strict and has opened tables of shop alone:
   *
   * <ul>
   *   <li>{@code mode} lax, padding or ansi
   *   <li>{@code timestamps} implicit
   *   <li>{@code zone} and its name
   *   <li>{@code client} latin1
   *   <li>{@code opens} and databases, or "many" for a write whose event lists none
   *   <li>{@code updates} and the bits of the tables that an UPDATE changes
   * </ul>
   */
  public ScriptedBinlog run(String script) {
    List<String> statements = List.of(script.split("; "));
    List<Long> ends = statements.stream().map(server::log).toList();
    for (int i = 0; i < ends.size(); i++) {
      String[] words = statements.get(i).split(" ");
      position = ends.get(i);
      if (words[0].equals("SET")) {
        session.put(words[1], words[2]);
      } else {
        accept(EventType.QUERY, 0, query(statements.get(i)));
      }
    }
    return this;
  }

  public ColumnLayout layout(String table) {
    return definitions.layout(name(table));
  }

  /** The refusal of statements, which has a cause, is about shop.t and names its cure. */
  public Refusal assertStops(String script, Cause cause, String words) {
    return assertRefused(() -> run(script), cause, words, "shop.t");
  }

  public static Refusal assertRefused(Runnable step, Cause cause, String words, String... tables) {
    Refusal refusal = catchThrowableOfType(Refusal.class, step::run);
    assertThat(refusal).hasMessageContaining(words);
    assertThat(refusal.cause()).isEqualTo(cause);
    assertThat(refusal.tables()).containsExactlyInAnyOrder(tables);
    assertThat(refusal.fix()).containsAnyOf("--refill", "--rebuild");
    return refusal;
  }

  /** Each column is its type and then its metadata, in hex. */
  public ScriptedBinlog map(String table, String... columns) {
    String types =
        Stream.of(columns).map(each -> each.substring(0, 2)).collect(Collectors.joining());
    String metadata =
        Stream.of(columns).map(each -> each.substring(2)).collect(Collectors.joining());
    String names = counted(hex("shop")) + "00" + counted(hex(table)) + "00";
    return accept(
        EventType.TABLE_MAP,
        0,
        "010000000000 0000" + names + counted(types) + counted(metadata) + "ff");
  }

  /** Rows of the table last mapped: the number of columns, those included, and the images. */
  public ScriptedBinlog rows(EventType type, String hex) {
    return accept(type, 0, "010000000000 0000 0200" + hex);
  }

  /** Inserts a row with the id 1 and one more cell. Returns what came out for that. */
  public String insert(String table, String column, String cell) {
    map(table, INT, column).rows(EventType.EXT_WRITE_ROWS, "02 03 00 01000000" + cell);
    return changes.get(changes.size() - 1).replaceFirst("^ > 1,", "");
  }

  public ScriptedBinlog accept(EventType type, int flags, String hex) {
    byte[] body = HexFormat.of().parseHex(hex.replace(" ", ""));
    try {
      follower.accept(new Event(type, flags, 0, FILE, position - 1, position, body));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  @Override
  public void change(RowChange change) {
    RowImages images = definitions.images(change.table());
    changes.add(shown(images.key(change.before())) + " > " + shown(images.whole(change.after())));
  }

  @Override
  public void announce(List<Table> stubs) {}

  private static String shown(Object[] row) {
    return Stream.ofNullable(row)
        .flatMap(Arrays::stream)
        .map(cell -> cell instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : "" + cell)
        .collect(Collectors.joining(","));
  }

  private String query(String sql) {
    boolean latin1 = session.containsKey("client");
    String opens = session.getOrDefault("opens", "shop");
    String[] databases = opens.split(",");
    String variables =
        "01"
            + number(SQL_MODES.getOrDefault(session.getOrDefault("mode", ""), 1L << 21), 8)
            + (latin1 ? "04 0800 0800 ff00" : "04 ff00 ff00 ff00").replace(" ", "")
            + (session.containsKey("zone") ? "05" + counted(hex(session.get("zone"))) : "")
            + "09"
            + number(Long.parseLong(session.getOrDefault("updates", "0")), 8)
            + (opens.equals("many")
                ? "0cfe"
                : "0c" + number(databases.length, 1) + hex(String.join("\0", databases) + "\0"))
            + (session.containsKey("timestamps") ? "1000" : "1001");
    byte[] text = sql.getBytes(latin1 ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_8);
    return "00000000 00000000 04 0000"
        + number(variables.length() / 2, 2)
        + variables
        + hex("shop\0")
        + HexFormat.of().formatHex(text);
  }

  private static String number(long value, int bytes) {
    return HexFormat.of().toHexDigits(Long.reverseBytes(value)).substring(0, 2 * bytes);
  }

  private static String counted(String hex) {
    return number(hex.length() / 2, 1) + hex;
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8));
  }
}
