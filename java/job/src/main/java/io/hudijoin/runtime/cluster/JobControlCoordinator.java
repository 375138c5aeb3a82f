package io.hudijoin.runtime.cluster;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.runtime.Healer;
import io.hudijoin.runtime.JobControl;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.JobLock;
import io.hudijoin.storage.fencing.Lease;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hosts a run's {@link JobControl} in a cluster's job manager, and holds its lease there. As an
 * operator coordinator it lives as long as the job, in a session as in an application.
 *
 * <p>Flink calls it on the job manager's main thread, which also answers heartbeats, so no method
 * of {@link OperatorCoordinator} touches a file. The constructor is called on an I/O thread.
 */
final class JobControlCoordinator implements OperatorCoordinator {
  private static final Logger LOG = LoggerFactory.getLogger(JobControlCoordinator.class);

  private final JobControlSpec spec;
  private final Context context;
  private final Location leaseFolder;

  private final ExecutorService io =
      Executors.newSingleThreadExecutor(JobControlCoordinator::thread);
  private JobRecord record;
  private Lease.Term firstTerm;
  private Throwable unfit;
  private Lease lease;
  private ClusterJob job;
  private volatile Host host;
  private volatile boolean succeeded;

  /** The new term for the next attempt. Null until the present attempt fails. */
  private CompletableFuture<?> nextTerm;

  /**
   * It takes the lease over from the submitter, ahead of any task, each of which joins its term.
   */
  JobControlCoordinator(JobControlSpec spec, Context context) {
    this.spec = spec;
    this.context = context;
    leaseFolder = JobLock.leaseFolder(spec.settings().record());

    try {
      record = spec.look();
      firstTerm = Lease.currentOf(leaseFolder, spec.run()).next();
    } catch (RuntimeException | LinkageError e) {
      unfit = e;
    }
  }

  /** It must not throw, since that would end the job manager with all of its jobs. */
  @Override
  public void start() {
    try {
      job = new ClusterJob(spec, context.getCheckpointCoordinator(), this::fence, this::leave);
    } catch (RuntimeException | LinkageError e) {
      unfit = e;
    }
    if (unfit == null) {
      lease = new Lease(firstTerm);
      io.execute(this::host);
      return;
    }
    giveUp(unfit);
  }

  /** Threads that it starts inherit the class loader, through which Flink SQL finds its planner. */
  private static Thread thread(Runnable task) {
    Thread thread = new Thread(task, "hudijoin-coordinator");
    thread.setContextClassLoader(JobControlCoordinator.class.getClassLoader());
    return thread;
  }

  private void host() {
    try {
      host = new Host();
      host.control.start();
    } catch (RuntimeException | LinkageError e) {
      giveUp(e);
    }
  }

  private void giveUp(Throwable cause) {
    Refusal why =
        Cause.STORAGE.refusal(
            "The job manager cannot take up the record %s: %s"
                .formatted(spec.settings().record(), Failures.root(cause)),
            "unless another run has taken the job over, check that each machine of the cluster"
                + " reaches that folder, and may write to it.");
    context.failJob(new SuppressRestartsException(why));
  }

  /** A job manager that has been replaced must not complete a checkpoint in the record. */
  @Override
  public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> result) {
    io.execute(
        () -> {
          try {
            Lease.currentOf(leaseFolder, spec.run());
            result.complete(new byte[0]);
          } catch (RuntimeException e) {
            context.failJob(e);
          }
        });
  }

  /** Flink gives the attempt's tasks up, but those of a frozen process may yet go on. */
  @Override
  public void executionAttemptFailed(int subtask, int attempt, Throwable reason) {
    if (lease != null && nextTerm == null && !job.isHalted()) {
      nextTerm = CompletableFuture.runAsync(lease::turn, io);
    }
  }

  @Override
  public void resetToCheckpoint(long checkpoint, byte[] state) {
    beforeRestart();
  }

  @Override
  public void subtaskReset(int subtask, long checkpoint) {
    if (subtask == 0) {
      beforeRestart();
    }
  }

  /**
   * The job has ended. Flink closes its class loader next, and an application's process ends, so
   * this waits a while for the last status to be written, as Flink's own coordinators do.
   */
  @Override
  public void close() throws InterruptedException {
    io.execute(() -> IOUtils.closeAllQuietly(this::closeHost, lease, this::tellApplication));
    io.execute(ClassLoaderCleanup::tidy);
    io.shutdown();
    io.awaitTermination(JobControl.GRACE_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {}

  @Override
  public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {}

  @Override
  public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}

  /**
   * No task may start before the last attempt is fenced off. If the record is too slow for that,
   * this throws rather than waits, and Flink tries the restart again after its backoff.
   */
  private void beforeRestart() {
    if (lease == null) {
      return;
    }
    job.requireWanted();
    if (host != null && host.control.isStopping()) {
      // The tables may hold the savepoint, and a restart would go back to a checkpoint before it.
      host.control.noteUnsaved(job.failure());
      job.cancel();
      return;
    }
    executionAttemptFailed(0, 0, null);
    if (!nextTerm.isDone()) {
      throw new IllegalStateException("The lease " + leaseFolder + " is slow to begin a new term");
    }
    CompletableFuture<?> begun = nextTerm;
    nextTerm = null;
    begun.join();
    LOG.info(
        "Job {} restarts in term {} of its lease", spec.settings().job(), lease.term().number());
  }

  /** After any term that a failure has begun. */
  private void fence() {
    CompletableFuture.runAsync(lease::turn, io).join();
  }

  private void leave() {
    succeeded = true;
    host.control.leave();
  }

  private void closeHost() {
    if (host != null) {
      host.end().join();
      if (!succeeded) {
        IOUtils.closeAllQuietly(host.control::close, record.sources()::stopped);
      }
      record.sources().close();
    }
  }

  private void tellApplication() {
    if (!succeeded) {
      ApplicationRun.ended(
          spec.run(), host == null ? RunState.FAILED : host.control.report().state());
    }
  }

  /** The run, for as long as it has this job. */
  private final class Host extends Healer {
    private final JobControl control = new JobControl(spec.settings(), this);

    Host() {
      super(record.under(lease), JobDefinition.parse(spec.definition()), spec.secrets());
      watch(job);
    }

    /** Flink then closes this coordinator. */
    @Override
    public void dispose(boolean hung) {
      job.cancel();
    }

    @Override
    public void requireRecord() {
      Lease.currentOf(leaseFolder, spec.run());
    }
  }
}
