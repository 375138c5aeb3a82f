package io.hudijoin.deployment;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Spelling;
import io.hudijoin.plan.Plan;
import java.util.List;
import java.util.Map;

/**
 * The tables that one run loads again, or leaves alone. The user asks for the first three, and
 * {@link Triage} finds the others.
 *
 * @param rebuild those to discard first. It is null for all, until {@link #among} has named them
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

  /** Refuses a name that is none of the job's tables. */
  public Reload among(JobDescription job) {
    List<String> names = job.writes().stream().map(JobDescription.Write::name).toList();
    Reload named = new Reload(rebuild == null ? names : rebuild, refill, refillAll, due, paused);
    named.rebuild.forEach(table -> requireAmong(names, table, job, "rebuild"));
    refill.forEach(table -> requireAmong(names, table, job, "refill"));
    return named;
  }

  private static void requireAmong(
      List<String> names, String table, JobDescription job, String verb) {
    if (!names.contains(table)) {
      throw Cause.INVALID_JOB.refusal(
          "Job %s has no table '%s' to %s.%s"
              .formatted(job.name(), table, verb, Spelling.suggest(table, names)),
          "name one of those that `hudijoin plan` lists, or %s them all.".formatted(verb));
    }
  }

  boolean asksFor(String table) {
    return refillAll || refill.contains(table) || rebuild.contains(table);
  }

  boolean refills(Plan.Table table) {
    return refill.contains(table.name()) || refillAll && table.canReadAgain();
  }
}
