package io.hudijoin.deployment;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.hudijoin.error.Failure;
import io.hudijoin.plan.Plan;
import java.util.List;
import java.util.Map;

/**
 * The tables that one run loads again, or leaves alone. The user asks for the first three, and
 * {@link Triage} finds the others.
 *
 * @param rebuild those to discard first
 * @param refill those to write again
 * @param refillAll whether that goes for every table whose sources can be read again
 * @param due those that are refilled unless their sources have been swapped, and why
 * @param paused those that keep their rows and read nothing, and why
 */
public record Reload(
    List<String> rebuild,
    List<String> refill,
    boolean refillAll,
    Map<String, Failure> due,
    Map<String, Failure> paused) {
  public static final Reload NONE = new Reload(List.of(), List.of(), false);

  @JsonCreator
  public Reload(
      @JsonProperty("rebuild") List<String> rebuild,
      @JsonProperty("refill") List<String> refill,
      @JsonProperty("refillAll") boolean refillAll) {
    this(rebuild, refill, refillAll, Map.of(), Map.of());
  }

  public Reload with(Map<String, Failure> newDue, Map<String, Failure> newPaused) {
    return new Reload(rebuild, refill, refillAll, Map.copyOf(newDue), Map.copyOf(newPaused));
  }

  boolean asksFor(String table) {
    return refillAll || refill.contains(table) || rebuild.contains(table);
  }

  boolean refills(Plan.Table table) {
    return refill.contains(table.name()) || refillAll && table.canReadAgain();
  }
}
