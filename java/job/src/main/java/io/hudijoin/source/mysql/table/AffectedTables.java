package io.hudijoin.source.mysql.table;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import java.util.List;

/**
 * The captured tables that a fault concerns. The job's other tables keep their state.
 *
 * @param readers the Hudi tables that are made from them
 */
public record AffectedTables(List<TableName> tables, List<String> readers) {
  /** Its fix is {@code firstStep}, which may be empty, and then to load the readers again. */
  public Refusal refusal(Cause cause, String found, String firstStep) {
    return refusal(cause, found, firstStep, "");
  }

  public Refusal refusal(Cause cause, String found, String firstStep, String otherFix) {
    return cause
        .refusal(found, firstStep + Refusal.refill(readers) + otherFix)
        .about(TableName.spelt(tables));
  }
}
