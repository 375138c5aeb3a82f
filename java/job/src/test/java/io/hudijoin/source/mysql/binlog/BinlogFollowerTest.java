package io.hudijoin.source.mysql.binlog;

import static io.hudijoin.source.mysql.binlog.ScriptedBinlog.INT;
import static io.hudijoin.source.mysql.binlog.ScriptedBinlog.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.event.EventType;
import io.hudijoin.error.Cause;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Row images, transactions, and the events that cannot be read. The job uses id and v of t. */
class BinlogFollowerTest {
  private static final String XID = " X'78',X'',1";

  private final ScriptedBinlog binlog = ScriptedBinlog.of("(id INT PRIMARY KEY, x INT, v INT)");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          EXT_WRITE_ROWS | 03 07 00 01000000 02000000 03000000 | ~ > 1,3~
          EXT_WRITE_ROWS | 03 07 04 01000000 02000000 | ~ > 1,null~
          EXT_DELETE_ROWS | 03 07 00 01000000 02000000 03000000 | ~1,null > ~
          EXT_DELETE_ROWS | 03 01 00 01000000 | ~1,null > ~
          EXT_UPDATE_ROWS | 03 01 05 00 01000000 00 09000000 04000000 | 1,null > 9,4
          """)
  void anImageNeedsOnlyTheOldKeyAndTheUsedColumns(EventType type, String rows, String change) {
    assertThat(binlog.map("t", INT, INT, INT).rows(type, rows).changes).containsExactly(change);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          EXT_UPDATE_ROWS | 03 01 04 00 01000000 00 05000000 | without its column id
          EXT_WRITE_ROWS | 03 03 00 01000000 02000000 | without its column v
          PARTIAL_UPDATE_ROWS_EVENT | 03 | PARTIAL_JSON
          """)
  void whatASessionMakesUnreadableStopsOnlyAJobThatReadsIt(
      EventType type, String rows, String words) {
    binlog.map("other", INT, INT, INT).rows(type, rows).map("t", INT, INT, INT);
    assertRefused(() -> binlog.rows(type, rows), Cause.UNLOGGED_CHANGE, words, "shop.t");
    assertThat(binlog.changes).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          03 03 03 03
          03 03
          03 03 08
          """)
  void columnsThatChangedOutsideTheBinlogAreRefused(String columns) {
    binlog.map("other", columns.split(" "));
    assertRefused(
        () -> binlog.map("t", columns.split(" ")),
        Cause.DEFINITION_CHANGED,
        "not in the binlog",
        "shop.t");
  }

  @Test
  void anIndexOnAnExpressionMayAddAHiddenColumn() {
    binlog.run("ALTER TABLE t ADD INDEX ((x + 1))").map("t", INT, INT, INT, INT);
    binlog.rows(EventType.EXT_WRITE_ROWS, "04 0f 00 01000000 02000000 03000000 04000000");
    assertThat(binlog.changes).containsExactly(" > 1,3");
  }

  @Test
  void lostAndUnknownEventsConcernAllTables() {
    binlog.accept(EventType.UNKNOWN, 0x80, "");
    assertRefused(
        () -> binlog.accept(EventType.UNKNOWN, 0, ""), Cause.UNLOGGED_CHANGE, "unknown type");
    assertRefused(
        () -> binlog.accept(EventType.INCIDENT, 0, ""), Cause.UNLOGGED_CHANGE, "lost events");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ROLLBACK | a transaction
          ROLLBACK TO `s` | part of a transaction
          """)
  void aRollbackOfLoggedRowsIsRefused(String rollback, String words) {
    binlog.run("BEGIN; SAVEPOINT `s`; " + rollback + "; BEGIN; SAVEPOINT `s`");
    insert(1);
    binlog.run("SAVEPOINT `later`; ROLLBACK TO `later`");
    binlog.assertStops(rollback, Cause.UNLOGGED_CHANGE, "rolled back " + words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          COMMIT | ~ > 2,0; > 1,0~
          ROLLBACK | ~ > 2,0~
          """)
  void theRowsOfAnXaTransactionWaitForItsCommit(String outcome, String changes) {
    binlog.run("XA START" + XID);
    insert(1);
    binlog.run("XA END" + XID).accept(EventType.XA_PREPARE, 0, "00");
    insert(2);
    binlog.run("XA " + outcome + XID);
    assertThat(String.join(";", binlog.changes)).isEqualTo(changes);
  }

  private void insert(int id) {
    binlog
        .map("t", INT, INT, INT)
        .rows(EventType.EXT_WRITE_ROWS, "03 07 02 0" + id + "000000 00000000");
  }
}
