package io.hudijoin.source.mysql.history;

import static io.hudijoin.source.mysql.binlog.ScriptedBinlog.assertRefused;
import static io.hudijoin.source.mysql.server.FakeServer.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.shyiko.mysql.binlog.event.EventType;
import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.Selections;
import io.hudijoin.source.mysql.Selections.Watch;
import io.hudijoin.source.mysql.binlog.ScriptedBinlog;
import io.hudijoin.source.mysql.server.FakeServer;
import io.hudijoin.source.mysql.statement.Session;
import io.hudijoin.source.mysql.statement.Statement;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.ForeignKey;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where the definitions of new shards, of saved tables and of ancestors come from. */
class TableDefinitionsTest {
  private static final String SHAPE = "(id INT PRIMARY KEY, v TEXT, w TEXT)";
  private static final String SWAPPED = "(id INT PRIMARY KEY, w TEXT, v TEXT)";

  private final FakeServer server = new FakeServer().with("t", SHAPE).with("m", SHAPE);
  private final ScriptedBinlog binlog = new ScriptedBinlog(server, "t\\d*", "id,v,w");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          CREATE TABLE t2 LIKE m
          CREATE TABLE t2 LIKE t
          CREATE TABLE t2 (id INT PRIMARY KEY, v TEXT, w TEXT)
          CREATE TABLE a LIKE m; RENAME TABLE a TO b; CREATE TABLE t2 (LIKE b); DROP TABLE b
          """)
  void aNewShardIsReadByTheDefinitionOfItsTime(String statements) {
    server.with("m", SWAPPED).with("t2", SWAPPED);
    binlog.run(statements).map("t2", ScriptedBinlog.INT, "fc02", "fc02");
    binlog.rows(EventType.EXT_WRITE_ROWS, "03 07 00 02000000 0300636174 030064616e");
    binlog.run("ALTER TABLE m MODIFY v TEXT AFTER w; ALTER TABLE t2 MODIFY v TEXT AFTER w");
    binlog.map("t2", ScriptedBinlog.INT, "fc02", "fc02");
    binlog.rows(EventType.EXT_WRITE_ROWS, "03 07 00 03000000 030064616e 0300636174");
    assertThat(binlog.changes).containsExactly(" > 2,cat,dan", " > 3,cat,dan");
  }

  @Test
  void aShardLikeAHiddenTableIsAskedForUnlessItHasChangedSince() {
    server.with("t2", SHAPE).with("t3", SWAPPED).hidden.add(name("away.m"));
    binlog.run("CREATE TABLE t2 LIKE away.m; ALTER TABLE away.m MODIFY v TEXT AFTER w");
    assertThat(binlog.layout("t2")).isEqualTo(binlog.layout("t"));
    assertRefused(
        () -> binlog.run("CREATE TABLE t3 LIKE away.m; ALTER TABLE t3 MODIFY v TEXT AFTER w"),
        Cause.UNLOGGED_CHANGE,
        "after away.m, whose",
        "shop.t3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          CREATE TABLE t2 (id BIGINT PRIMARY KEY, v TEXT, w TEXT) | DEFINITION_CHANGED | has the column id
          CREATE TABLE t2 (id INT, v TEXT, w TEXT) | DEFINITION_CHANGED | has no such key
          CREATE TABLE t2 (id INT PRIMARY KEY, v TEXT) | COLUMN_MISSING | has no column w
          ALTER DATABASE CHARSET latin1; CREATE TABLE t2 (id INT PRIMARY KEY, v TEXT, w TEXT) | DEFINITION_CHANGED | has the column v
          CREATE TABLE t2 (PRIMARY KEY (id)) SELECT * FROM t | UNLOGGED_CHANGE | says SELECT
          RENAME TABLE m TO t2 | UNLOGGED_CHANGE | whose rows the job has not seen
          """)
  void aNewShardThatTheStreamCannotHoldIsRefused(String statements, Cause cause, String words) {
    assertRefused(() -> binlog.run(statements), cause, words, "shop.t2");
  }

  @Test
  void rowsOfAShardThatTheUserCouldNotSeeAreRefused() {
    assertRefused(
        () -> binlog.map("t9", ScriptedBinlog.INT),
        Cause.UNLOGGED_CHANGE,
        "could not see",
        "shop.t9");
  }

  @Test
  void keysThatASavedLayoutLacksComeFromTheServer() {
    String key = "FOREIGN KEY (%s) REFERENCES t (id) ON DELETE CASCADE";
    server.with("t", "(id INT PRIMARY KEY, v INT, a INT)");
    ColumnLayout saved = Json.with(server.defined.get(name("t")), "foreignKeys", null);
    server.with(
        "t",
        "(id INT PRIMARY KEY, v INT, a INT, b INT, %s, %s)"
            .formatted(key.formatted("v"), key.formatted("b")));
    TableDefinitions definitions =
        new TableDefinitions(Map.of(name("t"), saved), selection(false), server);
    for (String clause : List.of("DROP FOREIGN KEY old", "ADD b INT, ADD " + key.formatted("b"))) {
      definitions.follow(statement("ALTER TABLE t " + clause), FakeServer.FILE, 0);
    }
    assertThat(definitions.layout(name("t")).foreignKeys())
        .flatMap(ForeignKey::columns)
        .containsExactly("v", "b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          FOREIGN KEY (v) REFERENCES p (id) ON UPDATE CASCADE | shop.p shop.t
          FOREIGN KEY (x) REFERENCES p (id) ON DELETE CASCADE | shop.p shop.t shop.top
          FOREIGN KEY (v) REFERENCES p (id) ON DELETE SET NULL | shop.p shop.t shop.top
          FOREIGN KEY (x) REFERENCES p (id) ON DELETE SET NULL ON UPDATE CASCADE | ~~
          FOREIGN KEY (v) REFERENCES p (id) | ~~
          """)
  void onlyKeysThatCanChangeWhatTheJobReadsAreFollowed(String key, String tables) {
    assertThat(
            child(key).cascades().tables().stream()
                .map(each -> each.name().toString())
                .collect(Collectors.joining(" ")))
        .isEqualTo(tables);
  }

  @Test
  void harmToAnAncestorIsAboutTheCapturedTablesBelowIt() {
    TableDefinitions definitions = child("FOREIGN KEY (v) REFERENCES p (id) ON DELETE CASCADE");
    assertRefused(
        () -> definitions.follow(statement("TRUNCATE p"), FakeServer.FILE, 0),
        Cause.UNLOGGED_CHANGE,
        "shop.p met",
        "shop.t");
  }

  @Test
  void aParentThatTheUserMayNotReadNeedsAGrant() {
    server.hidden.add(name("top"));
    server.answers.put("CURRENT_USER", "cdc@%");
    assertThatThrownBy(() -> child("FOREIGN KEY (v) REFERENCES p (id) ON DELETE CASCADE"))
        .hasMessageContaining("GRANT SELECT ON `shop`.`top` TO `cdc`@`%`")
        .hasFieldOrPropertyWithValue("tables", List.of("shop.top", "shop.t"))
        .isInstanceOfSatisfying(
            Refusal.class, stop -> assertThat(stop.cause()).isEqualTo(Cause.ACCESS_DENIED));
  }

  private TableDefinitions child(String key) {
    server
        .with("t", "(id INT PRIMARY KEY, v INT, x INT, " + key + ")")
        .with(
            "p",
            "(id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES top (id) ON DELETE CASCADE)")
        .with("top", "(id INT PRIMARY KEY)");
    TableDefinitions definitions =
        new TableDefinitions(
            Map.of(name("t"), server.defined.get(name("t"))), selection(true), server);
    definitions.start(FakeServer.FILE, 0);
    return definitions;
  }

  private Selection selection(boolean cascades) {
    Watch watch = new Watch(name("t"), "t", List.of("id", "v"), List.of());
    return Selections.of(watch, server.defined.get(name("t")), false, cascades);
  }

  private static Statement statement(String sql) {
    return new Statement(sql, "shop", Session.of(new byte[0]));
  }
}
