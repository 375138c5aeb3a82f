package io.hudijoin.source.mysql.server;

import static io.hudijoin.source.mysql.binlog.ScriptedBinlog.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.error.Cause;
import io.hudijoin.source.mysql.table.TableName;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerErrorsTest {
  private static final List<TableName> READ = List.of(new TableName("shop", "t"));

  @ParameterizedTest
  @CsvSource({
    "1049, TABLE_MISSING",
    "1146, TABLE_MISSING",
    "1054, COLUMN_MISSING",
    "1142, ACCESS_DENIED"
  })
  void whatGoesDuringASnapshotIsRefused(int error, Cause cause) {
    assertRefused(
        () -> ServerErrors.explain(failure(error), READ), cause, "its own words", "shop.t");
  }

  @ParameterizedTest
  @CsvSource({"0", "1205"})
  void anotherFailureIsLeftToARestart(int error) {
    Exception failure = failure(error);
    assertThat(ServerErrors.explain(failure, READ)).isSameAs(failure);
  }

  private static Exception failure(int error) {
    return new IllegalStateException(new SQLException("its own words", "HY000", error));
  }
}
