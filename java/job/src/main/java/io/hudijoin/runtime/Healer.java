package io.hudijoin.runtime;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Preflight;
import io.hudijoin.deployment.Reload;
import io.hudijoin.deployment.Triage;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.sink.hudi.Refill;
import io.hudijoin.source.Merge;
import io.hudijoin.status.JobMonitor;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import io.hudijoin.verify.Verifier;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.shaded.guava31.com.google.common.util.concurrent.Uninterruptibles;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a run going past the refusals that a {@link Triage} cures, and ends it at any other. It
 * plans the job again, and starts another Flink job from the last checkpoint. It does the same when
 * a paused table can go on, a table gains a column, a mirrored database gains a table, or sources
 * can be merged. The run holds its record throughout, and shows as restarting meanwhile.
 */
public abstract class Healer implements JobHost {
  private static final Logger LOG = LoggerFactory.getLogger(Healer.class);
  private static final long POLL_MILLIS = 250;
  private static final long LEAST_PAUSE_MILLIS = 1_000;
  private static final long MOST_PAUSE_MILLIS = 60_000;

  /** Migrations come in bursts, so a merge waits this long for the next refill. */
  private static final Duration QUIET = Duration.ofSeconds(5);

  /** How often a mirrored database is asked for its tables. */
  private static final Duration LISTING = Duration.ofSeconds(3);

  private static final int CHECKPOINTS_TO_ALIGN = 3;
  private static final long ALIGNING_MILLIS = 300;

  /**
   * The run at one moment.
   *
   * @param trouble why no job runs, while that is being put right. Else null
   * @param incurable whether the trouble has ended the run
   */
  private record Phase(
      JobRecord record, JobMonitor monitor, HostedJob job, Throwable trouble, boolean incurable) {
    Phase troubled(Throwable why, boolean forGood) {
      return new Phase(record, monitor, job, why, forGood);
    }
  }

  private final JobRecord held;
  private final Triage triage;
  private final Map<String, String> secrets;
  private final CountDownLatch ending = new CountDownLatch(1);
  private volatile Phase phase;
  private long unmergeableAt = System.nanoTime();
  private long listedAt = System.nanoTime();
  private Set<String> unmirrored = Set.of();

  protected Healer(JobRecord held, JobDefinition definition, Map<String, String> secrets) {
    this.held = held;
    this.secrets = secrets;
    triage = Triage.unattended(definition, secrets);
  }

  /** Must come before all else. */
  protected final void watch(HostedJob first) {
    phase = new Phase(held.current(), new JobMonitor(held.current()), first, null, false);
    // Flink's own handler would end the process, which on a cluster has other jobs too.
    new ExecutorThreadFactory("hudijoin-healer", (thread, error) -> giveUp(error))
        .newThread(this::watch)
        .start();
  }

  /** Once the run is ending, its classes may be gone, and an error means nothing. */
  private void giveUp(Throwable error) {
    if (ending.getCount() > 0) {
      phase = phase.troubled(error, true);
      phase.job.fail(error);
    }
  }

  /** As it is deployed now. */
  public final JobRecord record() {
    return phase.record;
  }

  @Override
  public final JobMonitor monitor() {
    return phase.monitor;
  }

  @Override
  public final RunState state() {
    Phase now = phase;
    RunState state = now.job.state();
    Optional<Refusal> met = now.job.refusal();
    if (now != phase) {
      return state();
    } else if (now.trouble == null && met.isEmpty()) {
      return state;
    } else if (now.incurable || now.trouble == null && !cures(met.get(), now)) {
      return RunState.FAILED;
    }
    return ending.getCount() > 0 ? RunState.RESTARTING : RunState.STOPPED;
  }

  @Override
  public final Throwable failure() {
    Phase now = phase;
    return now.trouble != null
        ? now.trouble
        : now.job
            .refusal()
            .<Throwable>map(met -> cures(met, now) ? underWay(met) : met)
            .orElseGet(now.job::failure);
  }

  @Override
  public final CompletableFuture<?> checkpoint() {
    return phase.job.checkpoint();
  }

  /** A job that has been started meanwhile has nothing to save yet. */
  @Override
  public final CompletableFuture<?> stopWithSavepoint(Location folder) {
    Function<HostedJob, CompletableFuture<Void>> stop =
        job ->
            CompletableFuture.allOf(
                job.state() == RunState.RUNNING ? job.stopWithSavepoint(folder) : job.cancel());
    return end().thenCompose(stop);
  }

  @Override
  public final CompletableFuture<?> cancel() {
    return end().thenCompose(HostedJob::cancel);
  }

  /** Gives the run's last job, once a change that is under way has been made. */
  public final CompletableFuture<HostedJob> end() {
    ending.countDown();
    return CompletableFuture.supplyAsync(
        this::lastJob, task -> new Thread(task, "hudijoin-healer-end").start());
  }

  private synchronized HostedJob lastJob() {
    return phase.job;
  }

  private void watch() {
    long pause = LEAST_PAUSE_MILLIS;
    long due = System.nanoTime();
    boolean wasDown = false;
    while (!phase.incurable && !endsWithin(POLL_MILLIS)) {
      Phase now = phase;
      boolean down = now.trouble != null || now.job.refusal().isPresent();
      if (down != wasDown) {
        wasDown = down;
        pause = LEAST_PAUSE_MILLIS;
        due = System.nanoTime() + (down ? 0 : TimeUnit.MILLISECONDS.toNanos(pause));
      }
      if (!down && findsNewTables()) {
        pause = LEAST_PAUSE_MILLIS;
        due = System.nanoTime();
      }
      if (System.nanoTime() - due >= 0) {
        boolean tried = attempt(now, down);
        wasDown &= phase.job == now.job;
        pause =
            tried && phase.job == now.job
                ? Math.min(2 * pause, MOST_PAUSE_MILLIS)
                : LEAST_PAUSE_MILLIS;
        due = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(pause);
      }
    }
    if (phase.incurable) {
      phase.job.fail(phase.trouble);
    }
  }

  /** They wait for a verify, which a restart would have start over. */
  private boolean findsNewTables() {
    if (!triage.definition().hasMirrors() || System.nanoTime() - listedAt < LISTING.toNanos()) {
      return false;
    }
    Set<String> before = unmirrored;
    try {
      unmirrored = triage.unmirrored(held.deployment());
      unmirrored =
          unmirrored.isEmpty() || Verifier.isUnderWay(held.folder()) ? Set.of() : unmirrored;
    } catch (Refusal | UncheckedIOException away) {
      unmirrored = before;
    }
    listedAt = System.nanoTime();
    return !before.containsAll(unmirrored);
  }

  private boolean endsWithin(long millis) {
    return Uninterruptibles.awaitUninterruptibly(ending, millis, TimeUnit.MILLISECONDS);
  }

  /** Returns whether there was anything to try. */
  private boolean attempt(Phase now, boolean down) {
    Refusal met = now.job.refusal().orElse(null);
    if (met != null && now.trouble == null && !cures(met, now)) {
      phase = now.troubled(met, true);
      return true;
    }
    Predicate<Refusal> mayPass = any -> false;
    try {
      Optional<Merge> merge = down ? Optional.empty() : dueMerge(now);
      boolean looks =
          !triage.definition().manualRefill()
              && (!held.deployment().dropped().containsAll(held.deployment().paused().keySet())
                  || !held.isExamined()
                  || !unmirrored.isEmpty());
      if (!down && (!looks && merge.isEmpty() || now.job.state().hasEnded())) {
        return false;
      }
      Map<String, Long> definitions = held.definitions();
      Preflight next = triage.inRun(held.deployment(), met);
      // A source can change again after a preflight that has passed. The next one will see that.
      mayPass = next.result().ok() ? Triage::isCurable : any -> next.isIncomplete();
      if (!down && !next.isIncomplete() && !next.result().ok()) {
        held.noteExamined(definitions);
      }
      JobDescription job = next.admit();
      if (down || (next.departsFrom(held) ? looks : merge.filter(this::aligns).isPresent())) {
        redeploy(job, next.reload(), met, definitions);
      } else if (looks) {
        held.noteExamined(definitions);
      }
    } catch (IOException | RuntimeException e) {
      giveWay(e, Failures.lasting(e).filter(mayPass.negate()), met, down);
    }
    return true;
  }

  private void giveWay(Exception failure, Optional<Refusal> lasting, Refusal met, boolean down) {
    LOG.warn(
        "Job {} cannot be planned again: {}",
        held.plan().job().name(),
        Failures.find(failure, Refusal.class)
            .<Object>map(Refusal::cause)
            .orElse(failure.getClass().getName()));
    if (down || phase.trouble != null) {
      phase =
          phase.troubled(
              lasting.<Throwable>map(it -> after(met, it)).orElse(failure), lasting.isPresent());
    }
  }

  /** A restart would have a refill sweep again, and a verify start over. */
  private Optional<Merge> dueMerge(Phase now) {
    Optional<Merge> merge =
        held.sources().merges().stream()
            .findFirst()
            .filter(any -> now.job.state() == RunState.RUNNING)
            .filter(
                any ->
                    held.refills().keySet().stream()
                        .allMatch(table -> Refill.isDone(held.store(), table)))
            .filter(any -> !Verifier.isUnderWay(held.folder()));
    unmergeableAt = merge.isEmpty() ? System.nanoTime() : unmergeableAt;
    return merge.filter(any -> System.nanoTime() - unmergeableAt > QUIET.toNanos());
  }

  private boolean aligns(Merge merge) {
    merge.align();
    for (int round = 0; round < CHECKPOINTS_TO_ALIGN && !endsWithin(ALIGNING_MILLIS); round++) {
      checkpoint().join();
      if (round > 0 && !endsWithin(ALIGNING_MILLIS) && merge.isAligned()) {
        return true;
      }
    }
    // It goes on at once, and not a few commit intervals later.
    checkpoint().join();
    checkpoint().join();
    return false;
  }

  private synchronized void redeploy(
      JobDescription job, Reload reload, Refusal met, Map<String, Long> examined)
      throws IOException {
    if (ending.getCount() == 0) {
      return;
    }
    Refusal why = met != null ? met : Cause.RUN_STATE.refusal("Its sources have changed.", "");
    phase = phase.troubled(underWay(why), false);
    phase.job.halt();
    phase.monitor.retire();
    requireRecord();
    // The counts of a source that is merged away would no longer call for a look.
    held.redeploy(job, reload, secrets, held.definitions().equals(examined));
    unmirrored = Set.of();
    JobRecord record = held.current();
    phase = new Phase(record, new JobMonitor(record), phase.job, phase.trouble, false);
    held.noteExamined(examined);
    phase
        .job
        .next(held)
        .ifPresentOrElse(
            next -> phase = new Phase(record, phase.monitor, next, null, false), ending::countDown);
  }

  private boolean cures(Refusal met, Phase now) {
    return triage.cures(met, now.record.deployment());
  }

  private static Refusal underWay(Refusal met) {
    return met.cause()
        .refusal(met.found(), "none is needed yet. The job is being planned again.")
        .about(met.tables());
  }

  private static Refusal after(Refusal met, Refusal lasting) {
    return met == null
        ? lasting
        : lasting
            .cause()
            .refusal(met.found() + "\n" + lasting.found(), lasting.fix())
            .about(lasting.tables());
  }
}
