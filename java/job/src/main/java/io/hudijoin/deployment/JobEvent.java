package io.hudijoin.deployment;

import io.hudijoin.deployment.TableAction.Action;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A refill or a pause that a run has begun. A job's record keeps the last few.
 *
 * @param at in milliseconds since 1970
 */
public record JobEvent(long at, Action action, List<String> tables, String reason) {
  private static final int MOST_KEPT = 20;

  /** With one more for each reason among the actions. */
  static List<JobEvent> after(List<JobEvent> earlier, Map<String, TableAction> begun, long now) {
    Map<TableAction, List<String>> tables = new LinkedHashMap<>();
    begun.forEach(
        (name, action) -> tables.computeIfAbsent(action, any -> new ArrayList<>()).add(name));
    List<JobEvent> all = new ArrayList<>(earlier);
    tables.forEach(
        (each, names) -> all.add(new JobEvent(now, each.action(), names, each.reason())));
    return List.copyOf(all.subList(Math.max(0, all.size() - MOST_KEPT), all.size()));
  }
}
