package io.hudijoin.source.mysql.ddl;

import static io.hudijoin.source.mysql.binlog.ScriptedBinlog.assertRefused;
import static io.hudijoin.source.mysql.server.FakeServer.name;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.binlog.ScriptedBinlog;
import io.hudijoin.source.mysql.server.FakeServer;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Field;
import io.hudijoin.source.mysql.table.ForeignKey;
import io.hudijoin.source.mysql.table.ForeignKey.Action;
import io.hudijoin.source.mysql.table.UniqueIndex;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which DDL a job follows, and why it stops at the rest. It uses the columns id and v of t. */
class DdlTest {
  private static final String PLAIN = "(id INT PRIMARY KEY, v INT, x INT)";
  private static final Map<String, String> PARTITIONS =
      Map.of(
          "list",
          " PARTITION BY LIST (id) (PARTITION a VALUES IN (1, 2, 3), PARTITION b VALUES IN"
              + " (4))",
          "range",
          " PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN MAXVALUE)");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ALTER TABLE t ADD first_ TEXT FIRST, ADD COLUMN (y DOUBLE, z SET('a', 'b')) | first_ id v x y z
          ALTER TABLE t DROP x, ADD x BLOB AFTER id | id x v
          ALTER TABLE t CHANGE x `odd, (name` DATE FIRST /* DROP v */ | odd, (name id v
          ALTER TABLE t MODIFY v INT NOT NULL DEFAULT 0 COMMENT 'DROP, PRIMARY KEY' FIRST | v id x
          ALTER TABLE t CHANGE v V INT | id V x
          ALTER TABLE t RENAME COLUMN x TO y | id v y
          ALTER TABLE t ADD INDEX i (v), ALTER x SET DEFAULT 1, COMMENT 'TRUNCATE PARTITION' | id v x
          CREATE UNIQUE INDEX i USING BTREE ON t (v) COMMENT 'x' LOCK = NONE; DROP INDEX i ON t | id v x
          OPTIMIZE TABLE t; ANALYZE TABLE t; GRANT SELECT ON t TO u; CREATE VIEW w AS SELECT * FROM t | id v x
          ALTER TABLE t DEFAULT CHARSET latin1, ENGINE = InnoDB | id v x
          ALTER TABLE t ADD note INT, DROP PRIMARY KEY, ADD PRIMARY KEY (id) | id v x note
          ALTER TABLE t /*!80013 ADD INDEX ((id + 1)), */ FORCE | id v x
          ALTER TABLE t PARTITION BY HASH (id) PARTITIONS 2 | id v x
          CREATE TABLE u LIKE t; TRUNCATE u; RENAME TABLE u TO w; DROP TABLE w; TRUNCATE away.t | id v x
          CREATE TRIGGER copy AFTER DELETE ON t FOR EACH ROW DELETE FROM t; DROP TRIGGER copy | id v x
          CREATE TABLE IF NOT EXISTS t (other INT) | id v x
          SET mode ansi; ALTER TABLE "t" ADD "a b" INT AFTER "id" | id a b v x
          SET client latin1; ALTER TABLE t ADD café INT | id v x café
          """)
  void theColumnsAreFollowedThroughHarmlessStatements(String statements, String columns) {
    ColumnLayout after = ScriptedBinlog.of(PLAIN).run(statements).layout("t");
    assertThat(after.fields().stream().map(Field::name).collect(Collectors.joining(" ")))
        .isEqualTo(columns);
    assertThat(after.key()).containsExactly("id");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          DROP TABLE IF EXISTS other, t | TABLE_MISSING | drops it
          DROP DATABASE shop | TABLE_MISSING | drops its database
          RENAME TABLE t TO old | TABLE_MISSING | renames it
          ALTER TABLE t RENAME TO old | TABLE_MISSING | renames it
          RENAME TABLE t TO _t_del, _t_gho TO t | UNLOGGED_CHANGE | renames it
          /* tidy */ truncate table `shop`.t | UNLOGGED_CHANGE | empties it
          CREATE TABLE t (id INT PRIMARY KEY, v INT) | UNLOGGED_CHANGE | creates it anew
          CREATE TEMPORARY TABLE t (v INT, id INT) | UNLOGGED_CHANGE | temporary table
          ALTER TABLE t ENGINE = MEMORY | UNLOGGED_CHANGE | outside InnoDB
          ALTER TABLE t CONVERT TO CHARSET DEFAULT | UNLOGGED_CHANGE | whose meaning is not known
          ALTER TABLE t DISCARD TABLESPACE | UNLOGGED_CHANGE | replaces rows
          ALTER TABLE other EXCHANGE PARTITION a WITH TABLE t | UNLOGGED_CHANGE | replaces rows
          ALTER TABLE t SHUFFLE | UNLOGGED_CHANGE | says SHUFFLE
          SHUFFLE TABLE t | UNLOGGED_CHANGE | of a kind whose effect is not known
          ALTER TABLE t DROP unseen | UNLOGGED_CHANGE | which the binlog has not told of
          ALTER TABLE t DROP v, ADD v INT | UNLOGGED_CHANGE | drops the column v
          ALTER TABLE t CHANGE v y INT, ADD v INT | UNLOGGED_CHANGE | changes the column v
          ALTER TABLE t DROP v | COLUMN_MISSING | drops the column v
          ALTER TABLE t RENAME COLUMN v TO y | COLUMN_MISSING | changes the column v
          ALTER TABLE t MODIFY id BIGINT, DROP v | COLUMN_MISSING | changes the column id
          ALTER TABLE t DROP v, ADD v TEXT | DEFINITION_CHANGED | drops the column v
          DROP INDEX `PRIMARY` ON t | DEFINITION_CHANGED | changes its primary key
          ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, v) | DEFINITION_CHANGED | its primary key
          """)
  void aHarmfulStatementIsRefusedWithItsCause(String statement, Cause cause, String words) {
    Refusal refusal = ScriptedBinlog.of(PLAIN).assertStops(statement, cause, words);
    assertThat(refusal.found()).startsWith("MySQL table shop.t met").endsWith(statement);
    assertThat(refusal.fix()).endsWith("--refill copy`.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SMALLINT | INT | strict |
          INT UNSIGNED | BIGINT | strict |
          INT | BIGINT | strict | DEFINITION_CHANGED
          INT | DECIMAL(9,2) | strict | DEFINITION_CHANGED
          INT | TINYINT | lax | UNLOGGED_CHANGE
          INT | INT NOT NULL | strict |
          INT | INT NOT NULL | lax | UNLOGGED_CHANGE
          INT | INT AUTO_INCREMENT UNIQUE | strict | UNLOGGED_CHANGE
          DOUBLE | REAL | strict |
          DOUBLE | REAL | ansi | DEFINITION_CHANGED
          DECIMAL(9,2) | NUMERIC(9,2) | strict |
          DECIMAL(9,2) | DECIMAL(12,2) | strict | DEFINITION_CHANGED
          VARCHAR(9) | VARCHAR(300) | strict |
          VARCHAR(9) | MEDIUMTEXT | strict |
          VARCHAR(9) | CHAR(0) | lax | UNLOGGED_CHANGE
          VARCHAR(300) | TINYTEXT | lax | UNLOGGED_CHANGE
          CHAR(9) | TEXT | strict |
          CHAR(9) | TEXT | padding | UNLOGGED_CHANGE
          VARCHAR(9) | VARCHAR(30) ASCII | strict | DEFINITION_CHANGED
          VARCHAR(9) CHARSET latin1 | VARCHAR(30) ASCII | strict |
          VARCHAR(9) | VARCHAR(9) BINARY | strict | DEFINITION_CHANGED
          BINARY(4) | BINARY(5) | strict | UNLOGGED_CHANGE
          ENUM('a', 'b') | ENUM('c', 'b', 'a') | lax |
          ENUM('a', 'b') | ENUM('A', 'a', 'b') | lax | UNLOGGED_CHANGE
          ENUM('?', '?') COLLATE utf8mb4_bin | ENUM('😁', '😀') COLLATE utf8mb4_bin | strict |
          ENUM('?', 'a') COLLATE utf8mb4_general_ci | ENUM('?', 'a', '😀') COLLATE utf8mb4_general_ci | strict |
          ENUM('?', 'a') COLLATE utf8mb4_general_ci | ENUM('😁', 'a') COLLATE utf8mb4_general_ci | strict | UNLOGGED_CHANGE
          SET('a', 'b') | SET('a', 'x', 'b') | strict |
          SET('a', 'b') | SET('b', 'a') | strict | UNLOGGED_CHANGE
          DATETIME(3) | DATETIME(6) | strict |
          DATETIME(3) | DATETIME | strict | UNLOGGED_CHANGE
          TIMESTAMP NULL | TIMESTAMP(3) | strict |
          """)
  void aNewTypeIsFollowedOnlyIfItKeepsEachValue(String was, String now, String mode, Cause cause) {
    ScriptedBinlog binlog = ScriptedBinlog.of("(id INT PRIMARY KEY, v " + was + ", x INT)");
    String script = "SET mode %s; ALTER TABLE t MODIFY v %s AFTER x".formatted(mode, now);
    if (cause == null) {
      assertThat(binlog.run(script).layout("t").indexOf("v")).isEqualTo(2);
    } else {
      binlog.assertStops(script, cause, "changes the column v");
    }
  }

  @Test
  void withImplicitDefaultsATimestampHasItsNullsFilledUnlessItSaysNull() {
    ScriptedBinlog binlog = ScriptedBinlog.of("(id INT PRIMARY KEY, v TIMESTAMP NULL)");
    binlog.run("SET timestamps implicit; ALTER TABLE t MODIFY v TIMESTAMP(3) NULL");
    binlog.assertStops("ALTER TABLE t MODIFY v TIMESTAMP(3)", Cause.UNLOGGED_CHANGE, "column v");
  }

  @Test
  void asciiMeansLatin1() {
    ScriptedBinlog binlog = ScriptedBinlog.of("(id INT PRIMARY KEY, v VARCHAR(9) CHARSET latin1)");
    binlog.run("ALTER TABLE t MODIFY v VARCHAR(30) ASCII");
    assertThat(binlog.insert("t", "0f1e00", "04636166e9")).isEqualTo("café");
  }

  @Test
  void aConversionOfTheTableChangesItsText() {
    ScriptedBinlog.of("(id INT PRIMARY KEY, v VARCHAR(9))")
        .assertStops(
            "ALTER TABLE t CONVERT TO CHARSET latin1", Cause.DEFINITION_CHANGED, "column v");
  }

  @Test
  void aGeneratedColumnRestsOnWhatItIsMadeFrom() {
    ScriptedBinlog.of(
            "(id INT PRIMARY KEY, x DOUBLE, y INT, mid DOUBLE AS (x), v DOUBLE AS (mid * 2)"
                + " STORED)")
        .run("ALTER TABLE t MODIFY y TINYINT")
        .assertStops(
            "ALTER TABLE t MODIFY x INT", Cause.UNLOGGED_CHANGE, "x, which a generated column may");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          list | REORGANIZE PARTITION a INTO (PARTITION a VALUES IN (1)) | may remove rows of the partition a
          list | REORGANIZE PARTITION a INTO (PARTITION a VALUES IN (3), PARTITION c VALUES IN (9, 2, 1)) |
          range | REORGANIZE PARTITION a INTO (PARTITION a VALUES LESS THAN (9), PARTITION b VALUES LESS THAN MAXVALUE) |
          list | ADD PARTITION (PARTITION c VALUES IN (7)) |
          list | REMOVE PARTITIONING |
          list | DROP PARTITION a | removes rows
          list | TRUNCATE PARTITION a | removes rows
          range | EXCHANGE PARTITION a WITH TABLE other | replaces rows
          """)
  void partitionsMayChangeWhileTheyKeepTheirRows(String kind, String clause, String words) {
    ScriptedBinlog binlog = ScriptedBinlog.of(PLAIN + PARTITIONS.get(kind));
    if (words == null) {
      assertThat(binlog.run("ALTER TABLE t " + clause).layout("t").fields()).hasSize(3);
    } else {
      binlog.assertStops("ALTER TABLE t " + clause, Cause.UNLOGGED_CHANGE, words);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          DROP INDEX v ON t | true
          ALTER TABLE t RENAME INDEX v TO w; ALTER TABLE t DROP KEY w, ADD UNIQUE (v, x) | true
          ALTER TABLE t ADD UNIQUE (v); DROP INDEX v ON t; DROP INDEX v_2 ON t | true
          ALTER TABLE t ADD UNIQUE (v); DROP INDEX v ON t | false
          ALTER TABLE t DROP KEY v, ADD UNIQUE again (v); DROP INDEX x ON t | false
          """)
  void aLookUpNeedsOneUniqueIndex(String statements, boolean stops) {
    ScriptedBinlog binlog = lookedUp();
    binlog.server.with("t", PLAIN);
    if (stops) {
      Refusal stop =
          binlog.assertStops(statements, Cause.DEFINITION_CHANGED, "without the unique index on v");
      assertThat(stop.fix()).endsWith("--refill wide`.");
    } else {
      assertThat(binlog.run(statements).layout("t").uniqueOn(List.of("v"))).isTrue();
    }
  }

  @Test
  void anIndexThatTheServerHasAgainIsNoLoss() {
    ColumnLayout after =
        lookedUp().run("DROP INDEX v ON t; CREATE UNIQUE INDEX again ON t (v)").layout("t");
    assertThat(after.uniques()).extracting(UniqueIndex::name).containsExactly("x", "again");
  }

  @Test
  void aColumnThatIsCalledUniqueTwiceGetsOneIndex() {
    ColumnLayout after = lookedUp().run("ALTER TABLE t ADD n INT UNIQUE KEY UNIQUE").layout("t");
    assertThat(after.uniques()).extracting(UniqueIndex::name).containsExactly("v", "x", "n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id | DROP INDEX v |
          id | DROP INDEX id, ADD UNIQUE again (id) |
          id | DROP INDEX id | has no such key
          id | MODIFY id INT NULL | has no such key
          id | ADD PRIMARY KEY (v) | changes its primary key
          declared | DROP INDEX id, ADD UNIQUE (declared) |
          declared | DROP declared | drops the column declared
          """)
  void aTableWithoutAPrimaryKeyNeedsWhatStandsInForIt(String key, String clauses, String words) {
    String table = "(id INT NOT NULL, v INT NOT NULL, declared INT, UNIQUE id (id), UNIQUE v (v))";
    ScriptedBinlog binlog = new ScriptedBinlog(new FakeServer().with("t", table), "t", key + ",v");
    if (words == null) {
      assertThat(binlog.run("ALTER TABLE t " + clauses).layout("t").key()).isEmpty();
    } else {
      Cause cause = key.equals("id") ? Cause.DEFINITION_CHANGED : Cause.COLUMN_MISSING;
      binlog.assertStops("ALTER TABLE t " + clauses, cause, words);
    }
  }

  private static ScriptedBinlog lookedUp() {
    String table = "(id INT PRIMARY KEY, v INT, x INT, UNIQUE v (v), UNIQUE x (x))";
    return new ScriptedBinlog(new FakeServer().with("t", table), "t", "id,v", "v");
  }

  @Test
  void aRefusalIsAboutEachTableThatTheStatementHarms() {
    FakeServer server = new FakeServer().with("t", PLAIN).with("t2", PLAIN).with("t3", PLAIN);
    ScriptedBinlog binlog = new ScriptedBinlog(server, "t\\d*", "id,v");
    assertRefused(
        () -> binlog.run("DROP TABLE t3, other, t"),
        Cause.TABLE_MISSING,
        "shop.t3 met",
        "shop.t3",
        "shop.t");
  }

  @Test
  void aForeignKeyFollowsTheNamesOfItsColumnsAndItsParent() {
    ScriptedBinlog binlog =
        ScriptedBinlog.of(
                "(id INT PRIMARY KEY, v INT, a INT, b INT, FOREIGN KEY (a) REFERENCES away.p (id))")
            .run(
                "ALTER TABLE t ADD FOREIGN KEY (b) REFERENCES away.p (k) ON UPDATE SET NULL ON"
                    + " DELETE CASCADE, ADD CONSTRAINT `up` FOREIGN KEY (v) REFERENCES t (id), ADD"
                    + " c INT REFERENCES t (id)")
            .run("ALTER TABLE t DROP FOREIGN KEY t_ibfk_1; ALTER TABLE t DROP FOREIGN KEY UP")
            .run(
                "ALTER TABLE t CHANGE b d INT; ALTER TABLE away.p CHANGE k m INT; RENAME TABLE"
                    + " away.p TO q");
    assertThat(binlog.layout("t").foreignKeys())
        .containsExactly(
            new ForeignKey(
                "t_ibfk_2",
                List.of("d"),
                name("q"),
                List.of("m"),
                Action.CASCADE,
                Action.SET_NULL));
  }
}
