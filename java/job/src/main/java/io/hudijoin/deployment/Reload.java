package io.hudijoin.deployment;

import io.hudijoin.plan.Plan;
import java.util.List;

/**
 * The tables that the user asks one run to load again.
 *
 * @param rebuild those to discard first
 * @param refill those to write again in place
 * @param refillAll whether that goes for every table whose sources can be read again
 */
public record Reload(List<String> rebuild, List<String> refill, boolean refillAll) {
  public static final Reload NONE = new Reload(List.of(), List.of(), false);

  boolean refills(Plan.Table table) {
    return refill.contains(table.name()) || refillAll && table.canRefill();
  }
}
