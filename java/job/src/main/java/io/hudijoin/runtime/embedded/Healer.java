package io.hudijoin.runtime.embedded;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Preflight;
import io.hudijoin.deployment.Reload;
import io.hudijoin.deployment.Triage;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.status.JobMonitor;
import io.hudijoin.status.RunState;
import io.hudijoin.topology.FlinkSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.shaded.guava31.com.google.common.util.concurrent.Uninterruptibles;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps an embedded run going past the refusals that a {@link Triage} cures. It plans the job
 * again, and starts another Flink job from the last checkpoint. It does the same when a paused
 * table can go on, or a table gains a column. The run holds its record throughout, and shows as
 * restarting meanwhile.
 */
final class Healer {
  private static final Logger LOG = LoggerFactory.getLogger(Healer.class);
  private static final long POLL_MILLIS = 100;
  private static final long LEAST_PAUSE_MILLIS = 1_000;
  private static final long MOST_PAUSE_MILLIS = 60_000;

  /**
   * The run at one moment.
   *
   * @param trouble why no job runs, while that is being put right. Else null
   * @param incurable whether the trouble has ended the run
   */
  record Phase(
      JobRecord record, JobMonitor monitor, FlinkJob job, Throwable trouble, boolean incurable) {
    private Phase troubled(Throwable why, boolean forGood) {
      return new Phase(record, monitor, job, why, forGood);
    }
  }

  private final JobRecord held;
  private final Triage triage;
  private final Map<String, String> secrets;
  private final CountDownLatch ending = new CountDownLatch(1);
  private volatile Phase phase;

  /** By source, the changes to tables' definitions that came before the last preflight. */
  private volatile Map<String, Long> examined;

  Healer(
      JobRecord held,
      JobMonitor monitor,
      FlinkJob job,
      Triage triage,
      Map<String, String> secrets) {
    this.held = held;
    this.triage = triage;
    this.secrets = secrets;
    phase = new Phase(held.current(), monitor, job, null, false);
    examined = definitions();
  }

  void start() {
    new ExecutorThreadFactory("hudijoin-healer").newThread(this::watch).start();
  }

  Phase phase() {
    return phase;
  }

  RunState state() {
    Phase now = phase;
    RunState state = now.job.state();
    if (now != phase) {
      return state();
    } else if (now.incurable) {
      return RunState.FAILED;
    } else if (now.trouble == null && curable(now).isEmpty()) {
      return state;
    }
    return ending.getCount() > 0 ? RunState.RESTARTING : RunState.STOPPED;
  }

  Throwable failure() {
    Phase now = phase;
    return now.trouble != null
        ? now.trouble
        : curable(now).<Throwable>map(Healer::underWay).orElseGet(now.job::failure);
  }

  boolean hasSeenDefinitions() {
    return triage.definition().manualRefill()
        || examined.entrySet().containsAll(definitions().entrySet());
  }

  private Map<String, Long> definitions() {
    JobRecord record = phase.record;
    Map<String, Long> counts = new HashMap<>();
    for (String source : record.plan().servers().keySet()) {
      counts.put(source, record.store().read(source).count(ProgressEntry.DEFINITIONS));
    }
    counts.values().removeIf(count -> count == 0);
    return counts;
  }

  /** Gives the run's last job, once a change that is under way has been made. */
  CompletableFuture<FlinkJob> end() {
    ending.countDown();
    return CompletableFuture.supplyAsync(
        this::lastJob, task -> new Thread(task, "hudijoin-healer-end").start());
  }

  private synchronized FlinkJob lastJob() {
    return phase.job;
  }

  private void watch() {
    long pause = LEAST_PAUSE_MILLIS;
    long due = System.nanoTime();
    boolean wasDown = false;
    while (!phase.incurable
        && !Uninterruptibles.awaitUninterruptibly(ending, POLL_MILLIS, TimeUnit.MILLISECONDS)) {
      Phase now = phase;
      boolean down = now.trouble != null || curable(now).isPresent();
      if (down != wasDown) {
        wasDown = down;
        pause = LEAST_PAUSE_MILLIS;
        due = System.nanoTime() + (down ? 0 : TimeUnit.MILLISECONDS.toNanos(pause));
      }
      if (System.nanoTime() - due >= 0) {
        boolean tries = down || hasCauseToLook(now);
        if (tries) {
          attempt(now, down);
        }
        wasDown &= phase.job == now.job;
        pause =
            tries && phase.job == now.job
                ? Math.min(2 * pause, MOST_PAUSE_MILLIS)
                : LEAST_PAUSE_MILLIS;
        due = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(pause);
      }
    }
  }

  private boolean hasCauseToLook(Phase now) {
    try {
      return !triage.definition().manualRefill()
          && !now.job.result().isDone()
          && (!now.record.deployment().paused().isEmpty() || !hasSeenDefinitions());
    } catch (UncheckedIOException storageIsAway) {
      return false;
    }
  }

  private void attempt(Phase now, boolean down) {
    Refusal met = curable(now).orElse(null);
    Map<String, Long> before = examined;
    try {
      before = definitions();
      Preflight next = triage.inRun(held.deployment(), met);
      JobDescription job = next.admit();
      if (down || next.departsFrom(held)) {
        redeploy(job, next.reload(), met);
      }
      examined = before;
    } catch (IOException | RuntimeException e) {
      Optional<Refusal> lasting =
          Failures.find(e, Refusal.class).filter(it -> it.cause() != Cause.UNREACHABLE);
      LOG.warn(
          "Job {} cannot be planned again: {}",
          held.plan().job().name(),
          lasting.<Object>map(Refusal::cause).orElse(e.getClass().getName()));
      examined = lasting.isPresent() ? before : examined;
      if (down || phase.trouble != null) {
        phase =
            phase.troubled(
                lasting.<Throwable>map(it -> after(met, it)).orElse(e), lasting.isPresent());
      }
    }
  }

  private synchronized void redeploy(JobDescription job, Reload reload, Refusal met)
      throws IOException {
    if (ending.getCount() == 0) {
      return;
    }
    Refusal why = met != null ? met : Cause.RUN_STATE.refusal("A source table has changed.", "");
    phase = phase.troubled(underWay(why), false);
    phase.job.cancel().join();
    phase.monitor.retire();
    held.redeploy(job, reload, secrets);
    JobRecord record = held.current();
    phase = new Phase(record, new JobMonitor(record), phase.job, phase.trouble, false);
    JobGraph graph = FlinkJob.graph(held, FlinkSettings.embedded(held));
    phase =
        new Phase(record, phase.monitor, FlinkJob.submit(phase.job.cluster(), graph), null, false);
  }

  private Optional<Refusal> curable(Phase now) {
    return now.job.refusal().filter(met -> triage.cures(met, now.record.deployment()));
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
