package io.hudijoin.source.mysql.server;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.hudijoin.error.Refusal;
import java.sql.SQLException;
import java.util.Set;
import org.apache.flink.util.ExceptionUtils;

/** Tells a table or column that has gone from a failure that a restart may get past. */
public final class MissingTables {
  private static final Set<Integer> GONE =
      Set.of(
          MysqlErrorNumbers.ER_BAD_DB_ERROR,
          MysqlErrorNumbers.ER_BAD_FIELD_ERROR,
          MysqlErrorNumbers.ER_NO_SUCH_TABLE);

  private MissingTables() {}

  /** A refusal, or else the failure itself. */
  public static <E extends Exception> E explain(E failure) {
    ExceptionUtils.findThrowable(failure, SQLException.class)
        .filter(cause -> GONE.contains(cause.getErrorCode()))
        .ifPresent(
            cause -> {
              throw new Refusal(
                  "A MySQL table was changed while the job read it: " + cause.getMessage(),
                  Refusal.START_OVER);
            });
    return failure;
  }
}
