package io.hudijoin.runtime;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Preflight;
import io.hudijoin.deployment.Triage;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.source.Sources;
import io.hudijoin.status.Goals;
import io.hudijoin.status.HeldByTable;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** One wait for a run to catch up. */
final class CatchUpWait implements BooleanSupplier {
  /** A run that has not taken a new table up by then may be unable to. */
  private static final Duration ADOPTION = Duration.ofSeconds(30);

  private static final Duration LISTING = Duration.ofMillis(500);

  private final Run run;
  private final Triage triage;
  private final boolean patient;
  private final Hurry hurry = new Hurry();
  private JobRecord record;
  private CatchUp catchUp;

  /** The tables that the run has yet to mirror. Null until it has caught up with the others. */
  private Set<String> unmirrored;

  private long listedAt;
  private long examinedAt;

  CatchUpWait(Run run, Triage triage, boolean patient) {
    this.run = run;
    this.triage = triage;
    this.patient = patient;
    try {
      aim();
    } catch (Refusal refusal) {
      // The run will follow a failover, or fail. It waits for a source that is away, and so does
      // this.
      if (refusal.cause() != Cause.FAILOVER && Failures.lasting(refusal).isPresent()) {
        throw refusal;
      }
    }
  }

  /** A new plan has other sources, which must reach where they end by then. */
  private void aim() {
    JobRecord now = run.record().get();
    try (Sources sources = now.sources().again()) {
      catchUp = Goals.now(now, sources.ends());
    }
    record = now;
  }

  @Override
  public boolean getAsBoolean() {
    try {
      if (record != run.record().get()) {
        aim();
      }
    } catch (Refusal sourceIsAway) {
      return false;
    }
    if (catchUp.poll()
        && (run.manualRefill() || record.isExamined())
        && mirrorsAll()
        && record == run.record().get()) {
      return true;
    }
    hurry.ask(run.handle());
    return false;
  }

  /** Tables that come after its first look are not waited for, or a wait might never end. */
  private boolean mirrorsAll() {
    long now = System.nanoTime();
    if (unmirrored != null && (unmirrored.isEmpty() || now - listedAt < LISTING.toNanos())) {
      return unmirrored.isEmpty();
    }
    Set<String> found;
    try {
      found = new HashSet<>(triage.unmirrored(record.deployment()));
    } catch (Refusal sourceIsAway) {
      return false;
    }
    listedAt = now;
    if (unmirrored == null) {
      unmirrored = found;
      examinedAt = now;
    }
    unmirrored.retainAll(found);
    if (!patient && !unmirrored.isEmpty() && now - examinedAt > ADOPTION.toNanos()) {
      Preflight next = triage.inRun(record.deployment(), null);
      if (!next.isIncomplete() && record == run.record().get()) {
        next.admit();
      }
      examinedAt = System.nanoTime();
    }
    return unmirrored.isEmpty();
  }

  /** It reads what the tasks have posted, since a published status can be older than the goal. */
  void requireNoneHeld() {
    HeldByTable held = HeldByTable.read(record.store());
    Optional<Refusal> first =
        record.plan().tables().stream().flatMap(table -> held.refusal(table).stream()).findFirst();
    if (first.isPresent()) {
      throw first.get();
    }
  }
}
