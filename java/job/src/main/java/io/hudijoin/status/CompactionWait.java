package io.hudijoin.status;

import io.hudijoin.deployment.Tables;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.plan.Plan;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Waits for the compactions that are pending now, and not for later ones, which never end. */
public final class CompactionWait implements Wait {
  private final Map<Compactions, String> pending = new HashMap<>();

  public CompactionWait(Plan plan) {
    for (Plan.Table table : plan.tables()) {
      Compactions compactions = new Compactions(Tables.forWriting(table));
      compactions.pending().ifPresent(instant -> pending.put(compactions, instant));
    }
  }

  @Override
  public boolean done() {
    pending
        .entrySet()
        .removeIf(each -> !each.getKey().pending().equals(Optional.of(each.getValue())));
    return pending.isEmpty();
  }
}
