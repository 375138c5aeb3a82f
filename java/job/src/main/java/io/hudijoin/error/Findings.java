package io.hudijoin.error;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a check has found so far, in order and each thing once. A problem keeps the job from
 * running, and a warning does not.
 */
public final class Findings {
  private final Map<Finding, Refusal> problems = new LinkedHashMap<>();
  private final Set<Finding> warnings = new LinkedHashSet<>();

  /** Runs a step. A refusal ends it and becomes a problem, so that the check goes on. */
  public boolean passes(Runnable step) {
    try {
      step.run();
      return true;
    } catch (Refusal refusal) {
      note(refusal);
      return false;
    }
  }

  public void note(Refusal problem) {
    problems.putIfAbsent(new Finding(problem.found(), problem.fix()), problem);
  }

  public void warn(String found, String fix) {
    warnings.add(new Finding(found, fix));
  }

  public List<Finding> problems() {
    return List.copyOf(problems.keySet());
  }

  public List<Refusal> refusals() {
    return List.copyOf(problems.values());
  }

  public List<Finding> warnings() {
    return List.copyOf(warnings);
  }

  /**
   * Throws one refusal that holds every problem, if there are any. It has the cause of the first
   * that cannot pass by itself, or else of the first.
   */
  public void requireNone() {
    List<Refusal> all = List.copyOf(problems.values());
    if (all.isEmpty()) {
      return;
    }
    Cause cause =
        all.stream().filter(each -> !each.cause().mayPass()).findFirst().orElse(all.get(0)).cause();
    Refusal last = all.get(all.size() - 1);
    StringBuilder found = new StringBuilder();
    all.subList(0, all.size() - 1).forEach(each -> found.append(each.getMessage()).append("\n\n"));
    throw cause
        .refusal(found + last.found(), last.fix())
        .about(all.stream().flatMap(each -> each.tables().stream()).toList());
  }
}
