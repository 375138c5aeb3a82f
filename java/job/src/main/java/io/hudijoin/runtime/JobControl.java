package io.hudijoin.runtime;

import static java.util.stream.Collectors.toMap;

import io.hudijoin.catalog.CatalogSync;
import io.hudijoin.codec.Json;
import io.hudijoin.deployment.JobRecord.ControlFiles;
import io.hudijoin.deployment.SavedStates;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Failures;
import io.hudijoin.status.JobMonitor;
import io.hudijoin.status.Progress;
import io.hudijoin.status.RunReport;
import io.hudijoin.status.RunState;
import io.hudijoin.status.Status;
import io.hudijoin.storage.Location;
import io.hudijoin.topology.FlinkSettings;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The control plane of a run, embedded or on a cluster. On threads of its own it measures lag,
 * publishes the status, and takes a checkpoint or stops when the {@link ControlFiles} ask for it.
 * Each report also tells the {@link CatalogSync} how far the tables are.
 */
public final class JobControl implements RunHandle {
  /** Long enough for a compactor that hangs to be left behind. */
  public static final long GRACE_MILLIS = 15_000;

  private static final Logger LOG = LoggerFactory.getLogger(JobControl.class);
  private static final long ROUND_MILLIS = 1000;
  private static final Duration LAST_SYNC = Duration.ofSeconds(5);
  private static final long LOCAL_POLL_MILLIS = 200;
  private static final long REMOTE_POLL_MILLIS = 500;

  /**
   * What is fixed for a run.
   *
   * @param stallMillis null for the default
   * @param webUrl null if it is not known. It holds no secret
   * @param webFile the private file that has the address with its secret, or null
   * @param logPath as the status shows it
   * @param traces where the trace of a failure is, as a message says it
   */
  public record Settings(
      String job,
      Location record,
      long commitEveryMillis,
      Long stallMillis,
      String webUrl,
      String webFile,
      String logPath,
      String traces)
      implements Serializable {}

  private final Settings settings;
  private final JobHost host;
  private final ControlFiles files;
  private final CatalogSync catalogs;
  private final Object publishing = new Object();
  private final AtomicBoolean stopping = new AtomicBoolean();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();

  /** A thread for each duty, so that a source which hangs cannot keep the job from stopping. */
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(3, task -> new Thread(task, "hudijoin-control"));

  private volatile CompletableFuture<?> hurried = CompletableFuture.completedFuture(null);
  private volatile RunReport latest = RunReport.blank(RunState.STARTING);
  private volatile Failure unsaved;
  private volatile boolean closed;
  private List<Object> logged = List.of();

  public JobControl(Settings settings, JobHost host) {
    this.settings = settings;
    this.host = host;
    files = new ControlFiles(settings.record);
    catalogs = new CatalogSync(settings.traces);
  }

  /** Returns at once. */
  public void start() {
    repeat("publish the status", this::publish, ROUND_MILLIS);
    repeat("measure the lag", this::measure, ROUND_MILLIS);
    long poll = settings.record.isLocal() ? LOCAL_POLL_MILLIS : REMOTE_POLL_MILLIS;
    repeat("look for requests", this::serveRequests, poll);
  }

  @Override
  public RunReport report() {
    if (closed) {
      return latest;
    }
    RunState state = host.state();
    // Whoever sees that a stop is over may submit at once, so that waits for the last report.
    boolean tooEarly = state.hasEnded() && stopping.get();
    return tooEarly ? latest : remember(read(state));
  }

  @Override
  public RunReport recentReport() {
    RunReport last = latest;
    return last.state() == RunState.RUNNING && !stopping.get() ? last : report();
  }

  /** It asks for none while the last one that it asked for is under way. */
  @Override
  public synchronized CompletableFuture<?> hurry() {
    catalogs.retryNow();
    if (hurried.isDone() && !stopping.get()) {
      hurried = host.checkpoint();
    }
    return hurried;
  }

  /** Only the first caller is told of a failure. The status tells the others. */
  @Override
  public void stop() {
    if (stopping.getAndSet(true)) {
      stopped.join();
      return;
    }
    boolean hung = false;
    try {
      hung = !saveAndEnd();
    } finally {
      try {
        host.dispose(hung);
      } finally {
        stopped.complete(null);
      }
    }
    if (unsaved != null) {
      throw new RunError(unsaved);
    }
  }

  public boolean isStopping() {
    return stopping.get();
  }

  /** Notes why a stop has made no savepoint, so that the run counts as failed once it has ended. */
  public void noteUnsaved(Throwable cause) {
    if (unsaved == null) {
      unsaved = explain(cause);
      LOG.warn("Job {} stops without a savepoint, and keeps its last checkpoint", settings.job);
    }
  }

  /** Publishes the last report, once the job has ended or been given up. */
  public void close() {
    threads.shutdown();
    synchronized (publishing) {
      RunState state = unsaved == null ? host.state() : RunState.FAILED;
      Failure failure = failureIn(state);
      attempt("update the catalogs", () -> read(state));
      catalogs.close(LAST_SYNC);
      attempt("read the progress", () -> remember(read(state)));
      // It may have caught up since the last measurement, and the next run must know that.
      attempt("save the lag", () -> saveLag(true));
      synchronized (this) {
        closed = true;
        latest = latest.in(state, failure);
      }
      attempt("publish the last status", () -> write(latest));
    }
  }

  /** Ends without a last report, since the run goes on under another control. */
  public void leave() {
    threads.shutdown();
    catalogs.close(Duration.ZERO);
    synchronized (publishing) {
      closed = true;
    }
  }

  /** A job that is not running keeps its last checkpoint. Returns false if it does not end. */
  private boolean saveAndEnd() {
    RunReport last = latest;
    boolean tasksHang = last.pace() != null && last.tasksHang(System.currentTimeMillis());
    long limit = FlinkSettings.checkpointLimit(host.monitor().job()).toMillis();
    long patience = GRACE_MILLIS + (tasksHang ? 0 : limit);
    try {
      boolean saves = host.state() == RunState.RUNNING;
      LOG.info("Stopping job {} {} a savepoint", settings.job, saves ? "with" : "without");
      Location folder = new SavedStates(settings.record).savepoints();
      await(saves ? host.stopWithSavepoint(folder) : host.cancel(), patience);
    } catch (TimeoutException e) {
      String part = latest.pace() == null ? "a part of it" : latest.pace().stillPart();
      noteUnsaved(
          Cause.STALLED.refusal(
              "The job did not stop within %d s, since %s does not move."
                  .formatted(patience / 1000, part),
              "check the storage and the log. Once its process has ended, submit the job again; it"
                  + " resumes from its last checkpoint."));
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      noteUnsaved(e);
    } catch (ExecutionException | RuntimeException e) {
      noteUnsaved(e);
    }
    return true;
  }

  /** The savepoint must wait for the end of a transaction, so the wait goes on while tasks work. */
  private void await(CompletableFuture<?> end, long millis)
      throws InterruptedException, ExecutionException, TimeoutException {
    try {
      end.get(millis, TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      RunReport last = latest;
      if (last.pace() == null || last.tasksHang(System.currentTimeMillis())) {
        throw e;
      }
      await(end, millis);
    }
  }

  private void serveRequests() {
    if (stopping.get()) {
      return;
    }
    if (files.stop().exists()) {
      stop();
    } else if (hurried.isDone() && files.hurry().exists()) {
      files.hurry().delete();
      hurry();
    }
  }

  private void measure() {
    host.monitor().measure();
    saveLag(false);
  }

  /** A measurement may outlast the run, or its hold on the record. */
  private void saveLag(boolean last) {
    synchronized (publishing) {
      if (!closed) {
        host.requireRecord();
        host.monitor().save(last);
      }
    }
  }

  private void publish() {
    synchronized (publishing) {
      if (!closed) {
        write(report());
      }
    }
  }

  private void write(RunReport report) {
    Status status = report.status();
    log(status, report.failure());
    host.requireRecord();
    Json.write(files.status(), new RunReport.Published(report, status));
  }

  private Failure failureIn(RunState state) {
    if (state != RunState.FAILED && state != RunState.RESTARTING) {
      return null;
    }
    return unsaved != null ? unsaved : explain(host.failure());
  }

  private RunReport read(RunState state) {
    JobMonitor monitor = host.monitor();
    Progress progress = monitor.progress(state);
    Map<String, Long> commits =
        progress.tables().stream().collect(toMap(Progress.Table::name, Progress.Table::commits));
    return new RunReport(
        RunReport.FORMAT,
        progress,
        monitor.pace(),
        failureIn(state),
        settings.commitEveryMillis,
        settings.webUrl,
        settings.webFile,
        settings.logPath,
        settings.stallMillis,
        catalogs.follow(monitor.job(), commits));
  }

  private synchronized RunReport remember(RunReport report) {
    latest = closed ? latest : report;
    return latest;
  }

  private Failure explain(Throwable thrown) {
    return thrown == null
        ? Failure.unforeseen("The job was restarted while it stopped.")
        : Failure.of(thrown, settings.traces);
  }

  /** A line for each change. A refusal's words may quote a row, so only its cause is logged. */
  private void log(Status status, Failure failure) {
    boolean stalled = status.activity() == Status.Activity.STALLED;
    List<Object> now = Arrays.asList(status.state(), stalled, status.error());
    if (now.equals(logged)) {
      return;
    }
    logged = now;
    if (failure != null && failure.cause() == null) {
      LOG.warn("Job {} is {}", settings.job, status.state(), host.failure());
    } else if (failure != null) {
      LOG.warn(
          "Job {} is {}: {} {}", settings.job, status.state(), failure.cause(), failure.tables());
    } else if (stalled) {
      LOG.warn("Job {} is stalled: {} does not move", settings.job, status.stillPart());
    } else {
      LOG.info("Job {} is {}", settings.job, status.state());
    }
  }

  private void repeat(String duty, Runnable step, long pauseMillis) {
    threads.scheduleWithFixedDelay(
        () -> attempt(duty, step), 0, pauseMillis, TimeUnit.MILLISECONDS);
  }

  /** If publishing fails for long the status grows old, which other processes take for a stall. */
  private void attempt(String duty, Runnable step) {
    try {
      step.run();
    } catch (RunError inTheStatus) {
      return;
    } catch (RuntimeException e) {
      LOG.warn("Cannot {} of job {}: {}", duty, settings.job, Failures.root(e));
    }
  }
}
