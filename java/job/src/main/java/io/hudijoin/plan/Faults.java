package io.hudijoin.plan;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import java.util.Collection;
import java.util.Map;

/** Refusals about one part of a job, such as "A join for table wide". */
public record Faults(String subject) {
  public Refusal of(String found, String fix) {
    return Cause.INVALID_JOB.refusal(subject + " " + found, fix);
  }

  /** {@code owner} is what should have the column, such as "left side". */
  Refusal noColumn(Relation relation, String name, String owner, String hint) {
    return Cause.COLUMN_MISSING.refusal(
        "%s names the column %s, which its %s does not have.".formatted(subject, name, owner),
        "use one of " + String.join(", ", relation.visible().keySet()) + "." + hint);
  }

  public void requireColumns(Relation relation, Collection<String> names, String owner) {
    for (String name : names) {
      if (!relation.visible().containsKey(name)) {
        throw noColumn(relation, name, owner, "");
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
