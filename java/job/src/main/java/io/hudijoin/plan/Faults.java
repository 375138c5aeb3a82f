package io.hudijoin.plan;

import io.hudijoin.error.Refusal;
import java.util.Collection;
import java.util.Map;

/** Refusals about one part of a job, such as "A join for table wide". */
public record Faults(String subject) {
  public Refusal of(String found, String fix) {
    return new Refusal(subject + " " + found, fix);
  }

  /** {@code owner} is what should have the columns, such as "left side". */
  public void requireColumns(Relation relation, Collection<String> names, String owner) {
    for (String name : names) {
      if (!relation.visible().containsKey(name)) {
        throw of(
            "names the column " + name + ", which its " + owner + " does not have.",
            "use one of " + String.join(", ", relation.visible().keySet()) + ".");
      }
    }
  }

  /**
   * Adds a column to those that are visible. Spark, like MySQL, reads names without regard to case.
   */
  public void add(Map<String, String> visible, String name, String uniqueName, String fix) {
    if (visible.keySet().stream().anyMatch(name::equalsIgnoreCase)) {
      throw of("would have two columns named " + name + ".", fix);
    }
    visible.put(name, uniqueName);
  }
}
