package io.hudijoin.source.mysql.server;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.table.TableName;
import java.sql.SQLException;
import java.util.Collection;
import org.apache.flink.util.ExceptionUtils;

/** What MySQL's errors mean for a job. */
public final class ServerErrors {
  private ServerErrors() {}

  /** Of a query's error. One that says nothing about a table counts as no answer. */
  static Cause cause(int error) {
    return switch (error) {
      case MysqlErrorNumbers.ER_BAD_DB_ERROR, MysqlErrorNumbers.ER_NO_SUCH_TABLE ->
          Cause.TABLE_MISSING;
      case MysqlErrorNumbers.ER_BAD_FIELD_ERROR -> Cause.COLUMN_MISSING;
      case MysqlErrorNumbers.ER_DBACCESS_DENIED_ERROR,
          MysqlErrorNumbers.ER_TABLEACCESS_DENIED_ERROR,
          MysqlErrorNumbers.ER_COLUMNACCESS_DENIED_ERROR ->
          Cause.ACCESS_DENIED;
      default -> Cause.UNREACHABLE;
    };
  }

  /**
   * Refuses the tables that were being read if one of them, a column or a grant has gone. Otherwise
   * it returns the failure, which a restart may get past.
   */
  public static <E extends Exception> E explain(E failure, Collection<TableName> tables) {
    SQLException error = ExceptionUtils.findThrowable(failure, SQLException.class).orElse(null);
    Cause cause = cause(error == null ? 0 : error.getErrorCode());
    if (cause != Cause.UNREACHABLE && (cause != Cause.ACCESS_DENIED || !tables.isEmpty())) {
      String found = "A MySQL table was changed while the job read it: " + error.getMessage();
      throw cause.refusal(found, Refusal.REFILL_ALL).about(TableName.spelt(tables));
    }
    return failure;
  }
}
