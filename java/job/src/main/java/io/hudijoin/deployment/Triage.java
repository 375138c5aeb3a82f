package io.hudijoin.deployment;

import io.hudijoin.deployment.mirror.Expansion;
import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.source.SourceCatalog;
import io.hudijoin.source.Sources;
import io.hudijoin.storage.Location;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides which tables are refilled or paused without anybody asking. It changes nothing.
 *
 * <p>A table that has missed changes is <i>due</i> for a refill. If the preflight then finds that
 * it cannot have one, as while its source table is gone, it is paused, and the preflight runs again
 * for the rest.
 *
 * <p>A table that a mirror() has just found is skipped where another would be paused.
 *
 * @param definition as its author wrote it
 * @param options refuses unfit Flink options
 * @param cluster refuses a job that cannot run where it is to run
 */
public record Triage(
    JobDefinition definition,
    Credentials credentials,
    Consumer<Map<String, String>> options,
    Consumer<JobDescription> cluster) {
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
    return new Triage(definition, new Credentials(secrets, Map.of()), any -> {}, any -> {});
  }

  /** Whether another plan may get past a refusal of its kind. */
  public static boolean isCurable(Refusal met) {
    return met.cause() == Cause.FAILOVER || CURABLE.contains(met.cause());
  }

  /** Whether a job that has met a refusal can go on with a new plan. */
  public boolean cures(Refusal met, Deployment deployed) {
    JobDefinition job = new Expansion(definition, deployed).definition();
    List<String> tables = concerned(met, job);
    Predicate<String> goesOn =
        table -> mayPause(table, job) || met.cause() != Cause.BAD_ROW && mayRefill(table, deployed);
    return met.cause() == Cause.FAILOVER
        || CURABLE.contains(met.cause())
            && !deployed.paused().keySet().containsAll(tables)
            && tables.stream().allMatch(goesOn);
  }

  /**
   * For a submit. Its author is there to be told, so a table is paused only if it is so already, or
   * has been found by a mirror().
   */
  public Preflight atSubmit(Reload launched) {
    Deployment before;
    try {
      before = Deployment.read(new Location(definition.job().state()));
    } catch (Refusal | UncheckedIOException forThePreflightToReport) {
      return new Preflight(definition, credentials, Reload.NONE).examine(options, cluster);
    }
    Expansion tables = new Expansion(definition, before);
    try {
      tables.ask(this::catalog);
    } catch (Refusal unanswered) {
      return refused(List.of(unanswered));
    }
    JobDefinition job = tables.definition();
    Reload asked = launched.among(job.job());
    tables.forget(write -> asked.rebuild().contains(write.name()));
    Map<String, Failure> due = before.paused();
    due.keySet().removeIf(table -> asked.asksFor(table) || !isUnchanged(table, before, job));
    Set<String> pausable = new HashSet<>(tables.unchanged());
    pausable.removeIf(asked::asksFor);
    pausable.addAll(due.keySet());
    return settle(tables, asked, before, due, pausable);
  }

  /** For a run. {@code met} is null if it only looks whether its sources have changed. */
  public Preflight inRun(Deployment deployed, Refusal met) {
    Expansion tables = new Expansion(definition, deployed);
    Map<String, Failure> due = deployed.paused();
    if (met != null && met.cause() != Cause.FAILOVER) {
      concerned(met, tables.definition()).forEach(table -> due.putIfAbsent(table, Failure.of(met)));
    }
    try {
      if (!definition.manualRefill()) {
        tables.ask(this::catalog);
      }
    } catch (Refusal unanswered) {
      return refused(List.of(unanswered));
    }
    return settle(tables, Reload.NONE, deployed, due, deployed.tables().keySet());
  }

  /** The MySQL tables that a run has yet to mirror, or to say why it cannot. */
  public Set<String> unmirrored(Deployment deployed) {
    return definition.manualRefill()
        ? Set.of()
        : new Expansion(definition, deployed).news(this::catalog);
  }

  private SourceCatalog catalog(MySqlLogin login) {
    return Sources.catalog(login, credentials);
  }

  private Preflight refused(List<Refusal> problems) {
    JobDefinition unasked =
        new JobDefinition(definition.job(), List.of(), definition.manualRefill());
    return new Preflight(unasked, credentials, Reload.NONE).refusing(problems);
  }

  private Preflight settle(
      Expansion tables,
      Reload asked,
      Deployment before,
      Map<String, Failure> due,
      Set<String> pausable) {
    tables.forget(write -> !TableCreator.isWhole(write.path()));
    due.replaceAll((table, why) -> why.cause() == Cause.DROPPED ? missed(table) : why);
    Map<String, Failure> paused = new HashMap<>(due);
    // A refill would meet the same bad rows, and no preflight can tell when they are gone.
    paused
        .keySet()
        .removeIf(table -> due.get(table).cause() != Cause.BAD_ROW && mayRefill(table, before));
    paused.putAll(tables.dropped());
    JobDefinition job = tables.definition();
    paused.keySet().retainAll(job.job().writes().stream().map(Write::name).toList());
    while (!job.job().writes().isEmpty()) {
      Preflight found =
          new Preflight(job, credentials, asked.with(due, paused)).examine(options, cluster);
      int decided = due.size() + paused.size();
      for (Refusal refusal : found.refusals()) {
        boolean lost = refusal.cause() == Cause.HISTORY_LOST;
        for (String table : concerned(refusal, job)) {
          if (isOfItsOwn(refusal, before) && tables.skip(table, refusal)) {
            continue;
          }
          if (lost && mayRefill(table, before)) {
            due.putIfAbsent(table, Failure.of(refusal));
          } else if ((lost || PAUSING.contains(refusal.cause()))
              && pausable.contains(table)
              && mayPause(table, job)) {
            paused.putIfAbsent(table, Failure.of(refusal));
          }
        }
      }
      JobDefinition rest = tables.definition();
      if (due.size() + paused.size() == decided && rest.equals(job)) {
        return found;
      }
      job = rest;
    }
    Stream<Refusal> reasons =
        job.job().skipped().stream()
            .map(each -> Cause.TABLE_MISSING.refusal(each.found(), each.fix()));
    return refused(reasons.toList());
  }

  /** Without a record, a table in the way is one of all that an earlier job of this name left. */
  private static boolean isOfItsOwn(Refusal refusal, Deployment before) {
    return PAUSING.contains(refusal.cause())
        || refusal.cause() == Cause.STORAGE
        || refusal.cause() == Cause.JOB_CHANGED && before.description() != null;
  }

  private static Failure missed(String table) {
    String found = "Table %s has missed changes, since its MySQL table was dropped or renamed.";
    return Failure.of(
        Cause.TABLE_MISSING.refusal(found.formatted(table), Refusal.refill(List.of(table))));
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
  private static boolean mayPause(String table, JobDefinition definition) {
    return definition.job().canReadAgain(Deployment.write(definition.job(), table));
  }

  /**
   * The written tables that a refusal is about. None if it is about a topic, which nothing cures.
   */
  private static List<String> concerned(Refusal refusal, JobDefinition definition) {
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
            write ->
                !ofTopic
                    && refusal.tables().stream()
                        .anyMatch(name -> concerns(name, write, definition)))
        .map(Write::name)
        .toList();
  }

  private static boolean concerns(String name, Write write, JobDefinition definition) {
    return write.name().equals(name)
        || write.input().leaves().anyMatch(new FromHudi(name)::equals)
        || definition.tablesOf(write).anyMatch(table -> table.isNamed(name));
  }

  private static boolean isUnchanged(String table, Deployment before, JobDefinition definition) {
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
