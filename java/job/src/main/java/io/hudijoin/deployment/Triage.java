package io.hudijoin.deployment;

import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.storage.Location;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Decides which tables are refilled or paused without anybody asking. It changes nothing.
 *
 * <p>A table that has missed changes is <i>due</i> for a refill. If the preflight then finds that
 * it cannot have one, as while its source table is gone, it is paused, and the preflight runs again
 * for the rest.
 *
 * @param preflight examines the job as it would run
 */
public record Triage(JobDefinition definition, Function<Reload, Preflight> preflight) {
  /** After these a source still has the right rows, or will have once it is put right. */
  private static final Set<Cause> CURABLE =
      EnumSet.of(
          Cause.UNLOGGED_CHANGE,
          Cause.HISTORY_LOST,
          Cause.TABLE_MISSING,
          Cause.COLUMN_MISSING,
          Cause.DEFINITION_CHANGED,
          Cause.ACCESS_DENIED,
          Cause.BAD_ROW);

  /** What a change to a source table can make the preflight say of a job that has not changed. */
  private static final Set<Cause> PAUSING =
      EnumSet.of(
          Cause.TABLE_MISSING,
          Cause.COLUMN_MISSING,
          Cause.DEFINITION_CHANGED,
          Cause.ACCESS_DENIED,
          Cause.SOURCE_SETTING,
          Cause.INVALID_JOB,
          Cause.BAD_ROW);

  /** Each refill restarts the job, so a table that needs more than these within that time waits. */
  private static final int MOST_REFILLS = 10;

  private static final Duration REFILLS_WITHIN = Duration.ofMinutes(10);

  /**
   * A job that looks after itself. Its options and its cluster were checked when it was submitted.
   */
  public static Triage unattended(JobDefinition definition, Map<String, String> secrets) {
    Credentials credentials = new Credentials(secrets, Map.of());
    return new Triage(
        definition,
        reload -> new Preflight(definition, credentials, reload).examine(any -> {}, any -> {}));
  }

  /** Whether another plan may get past a refusal of its kind. */
  public static boolean isCurable(Refusal met) {
    return met.cause() == Cause.FAILOVER || CURABLE.contains(met.cause());
  }

  /** Whether a job that has met a refusal can go on with a new plan. */
  public boolean cures(Refusal met, Deployment deployed) {
    List<String> tables = concerned(met);
    Predicate<String> goesOn =
        table -> mayPause(table) || met.cause() != Cause.BAD_ROW && mayRefill(table, deployed);
    return met.cause() == Cause.FAILOVER
        || CURABLE.contains(met.cause())
            && !deployed.paused().keySet().containsAll(tables)
            && tables.stream().allMatch(goesOn);
  }

  /**
   * For a submit. Only a table that is paused already can be so, since its author is there to be
   * told.
   */
  public Preflight atSubmit(Reload asked) {
    Deployment before;
    try {
      before = Deployment.read(new Location(definition.job().state()));
    } catch (Refusal | UncheckedIOException forThePreflightToReport) {
      return preflight.apply(asked);
    }
    Map<String, Failure> due = before.paused();
    due.keySet().removeIf(table -> asked.asksFor(table) || !isUnchanged(table, before));
    return settle(asked, before, due, Set.copyOf(due.keySet()));
  }

  /** For a run. {@code met} is null if it only looks whether its sources have changed. */
  public Preflight inRun(Deployment deployed, Refusal met) {
    Map<String, Failure> due = deployed.paused();
    if (met != null && met.cause() != Cause.FAILOVER) {
      concerned(met).forEach(table -> due.putIfAbsent(table, Failure.of(met)));
    }
    return settle(Reload.NONE, deployed, due, deployed.tables().keySet());
  }

  private Preflight settle(
      Reload asked, Deployment before, Map<String, Failure> due, Set<String> pausable) {
    Map<String, Failure> paused = new HashMap<>(due);
    // A refill would meet the same bad rows, and no preflight can tell when they are gone.
    paused
        .keySet()
        .removeIf(table -> due.get(table).cause() != Cause.BAD_ROW && mayRefill(table, before));
    while (true) {
      Preflight found = preflight.apply(asked.with(due, paused));
      int decided = due.size() + paused.size();
      for (Refusal refusal : found.refusals()) {
        boolean lost = refusal.cause() == Cause.HISTORY_LOST;
        for (String table : concerned(refusal)) {
          if (lost && mayRefill(table, before)) {
            due.putIfAbsent(table, Failure.of(refusal));
          } else if ((lost || PAUSING.contains(refusal.cause()))
              && pausable.contains(table)
              && mayPause(table)) {
            paused.putIfAbsent(table, Failure.of(refusal));
          }
        }
      }
      if (due.size() + paused.size() == decided) {
        return found;
      }
    }
  }

  private boolean mayRefill(String table, Deployment before) {
    long since = System.currentTimeMillis() - REFILLS_WITHIN.toMillis();
    Predicate<Deployment.Event> recent =
        event ->
            event.at() > since
                && event.action() == TableAction.Action.REFILL
                && event.tables().contains(table);
    return !definition.manualRefill()
        && before.history().stream().filter(recent).count() < MOST_REFILLS;
  }

  /** A pause drops a table's state, which may be all that is left of a topic's older records. */
  private boolean mayPause(String table) {
    return definition.job().canReadAgain(Deployment.write(definition.job(), table));
  }

  /**
   * The written tables that a refusal is about. None if it is about a topic, which nothing cures.
   */
  private List<String> concerned(Refusal refusal) {
    List<Write> writes = definition.job().writes();
    boolean ofTopic =
        writes.stream()
            .flatMap(write -> write.input().leaves())
            .anyMatch(
                leaf ->
                    leaf instanceof FromKafka from
                        && refusal.tables().equals(List.of(from.topic())));
    return writes.stream()
        .filter(
            write -> !ofTopic && refusal.tables().stream().anyMatch(name -> concerns(name, write)))
        .map(Write::name)
        .toList();
  }

  private boolean concerns(String name, Write write) {
    return write.name().equals(name)
        || write.input().leaves().anyMatch(new FromHudi(name)::equals)
        || definition.tablesOf(write).anyMatch(table -> table.isNamed(name));
  }

  private boolean isUnchanged(String table, Deployment before) {
    Write was = Deployment.write(before.description(), table);
    return definition.job().writes().stream()
            .anyMatch(
                now ->
                    now.name().equals(table)
                        && now.path().equals(was.path())
                        && now.input().equals(was.input()))
        && TableCreator.isWhole(was.path());
  }
}
