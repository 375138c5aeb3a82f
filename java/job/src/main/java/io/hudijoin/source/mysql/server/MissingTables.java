package io.hudijoin.source.mysql.server;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.table.TableName;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;

/** Tells a table or column that has gone from a failure that a restart may get past. */
public final class MissingTables {
  private static final Map<Integer, Cause> CAUSES =
      Map.of(
          MysqlErrorNumbers.ER_BAD_DB_ERROR, Cause.TABLE_MISSING,
          MysqlErrorNumbers.ER_NO_SUCH_TABLE, Cause.TABLE_MISSING,
          MysqlErrorNumbers.ER_BAD_FIELD_ERROR, Cause.COLUMN_MISSING);

  private MissingTables() {}

  /** Throws a refusal about the tables that were being read, or else returns the failure. */
  public static <E extends Exception> E explain(E failure, Collection<TableName> tables) {
    SQLException error = ExceptionUtils.findThrowable(failure, SQLException.class).orElse(null);
    if (error != null && CAUSES.containsKey(error.getErrorCode())) {
      throw new Refusal(
              CAUSES.get(error.getErrorCode()),
              "A MySQL table was changed while the job read it: " + error.getMessage(),
              Refusal.START_OVER)
          .about(TableName.spelt(tables));
    }
    return failure;
  }
}
