package io.hudijoin.source.mysql.history;

import static io.hudijoin.source.mysql.server.FakeServer.name;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.binlog.ScriptedBinlog;
import io.hudijoin.source.mysql.server.FakeServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which writes that are logged as statements may have changed the captured table t. */
class StatementReachTest {
  private final FakeServer server = new FakeServer();
  private final ScriptedBinlog binlog;

  /** The binlog does not show how "old" was made, and the user cannot see the database "away". */
  StatementReachTest() {
    for (String table : List.of("top", "still", "plain", "fires", "old")) {
      server.with(table, "(id INT PRIMARY KEY)");
    }
    server.with(
        "mid", "(id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES top (id) ON DELETE CASCADE)");
    server.with(
        "t",
        "(id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES mid (id) ON DELETE SET NULL,"
            + " FOREIGN KEY (id) REFERENCES still (id))");
    server.defined.put(name("calls"), null);
    server.hidden.addAll(List.of(name("away.fires"), name("away.old"), name("away.w")));
    for (String table : List.of("top", "still", "mid", "plain", "fires", "away.fires")) {
      server.log("CREATE TABLE " + table + " (id INT)");
    }
    server.log("CREATE DEFINER=`root`@`%` TRIGGER one AFTER INSERT ON fires FOR EACH ROW DO 0");
    server.log("CREATE TRIGGER away.two AFTER INSERT ON fires FOR EACH ROW DO 0");
    server.log("CREATE ALGORITHM=UNDEFINED SQL SECURITY DEFINER VIEW calls AS SELECT f() AS id");
    binlog = new ScriptedBinlog(server, "t", "id,v");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          UPDATE t SET v = 5 | wrote to shop.t, so
          INSERT IGNORE INTO `shop`.`t` VALUES (5, 5) | wrote to shop.t, so
          LOAD DATA INFILE '5' INTO TABLE t | wrote to shop.t, so
          DELETE x FROM plain JOIN t x | wrote to shop.t, so
          DELETE FROM x USING plain JOIN t x | wrote to shop.t, so
          WITH w AS (SELECT 5) UPDATE t SET v = 5 | wrote to shop.t, so
          SET updates 2; UPDATE plain, t SET t.v = 5 | wrote to shop.t, so
          INSERT fires VALUES (5) | shop.fires, which may have a trigger
          INSERT fires VALUES (5); DROP TRIGGER one | shop.fires, which may have a trigger
          SET opens away,shop; INSERT away.fires VALUES (5) | away.fires, which may have a trigger
          INSERT old VALUES (5) | shop.old, which may have a trigger
          UPDATE away.w SET v = 5 | away.w, which may have a trigger or be a view
          RENAME TABLE plain TO x, fires TO plain; INSERT plain VALUES (5) | may have a trigger
          SELECT `shop`.`f`() | called the stored function
          UPDATE plain SET v = IF(id, 5 + f (), 0) | called the stored function f
          INSERT plain SELECT 5, 5 FROM old, (calls) | read shop.calls in a write
          SET opens many; DELETE FROM top | shop.top, from which foreign keys may cascade
          SET opens many; REPLACE mid SELECT id FROM top | shop.mid, from which foreign keys may cascade
          """)
  void aWriteThatMayReachItIsRefusedWithoutItsValues(String statements, String words) {
    Refusal refusal = binlog.assertStops(statements, Cause.UNLOGGED_CHANGE, words);
    assertThat(refusal).hasMessageContaining("binlog_format=ROW").hasMessageNotContaining("5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SET opens many; INSERT top VALUES (1); DELETE FROM still
          SET opens away; INSERT away.old VALUES (1); SELECT `away`.`g`()
          INSERT plain (id, v) VALUE (ORD('f()'), CAST(EXTRACT(DAY FROM NOW()) AS DECIMAL(9)))
          REPLACE INTO plain SELECT COUNT(*), BIT_XOR(v) FROM t FORCE INDEX (`PRIMARY`), old
          SET updates 2; UPDATE t JOIN plain USING (id) SET plain.v = 1; DELETE p FROM plain p JOIN t
          CREATE TEMPORARY TABLE part (id INT); INSERT part SELECT id FROM t
          RENAME TABLE fires TO x, plain TO fires; INSERT fires VALUES (1, 1)
          DROP TRIGGER one; INSERT fires VALUES (1)
          """)
  void theJobReadsOnAfterAWriteThatCannot(String statements) {
    assertThat(binlog.run(statements).insert("t", ScriptedBinlog.INT, "07000000")).isEqualTo("7");
  }

  @Test
  void aUserWhoSeesATablesTriggersIsBelievedUnlessOneWasDroppedSince() {
    server.withoutTriggers.addAll(List.of(name("old"), name("fires")));
    binlog.run("INSERT old VALUES (1)");
    binlog.assertStops(
        "INSERT fires VALUES (1); DROP TRIGGER one",
        Cause.UNLOGGED_CHANGE,
        "GRANT TRIGGER ON `shop`.`fires`");
  }
}
