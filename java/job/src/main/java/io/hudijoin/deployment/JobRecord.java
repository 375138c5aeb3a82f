package io.hudijoin.deployment;

import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.ReaderMarks;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.CheckpointRequest;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.Refill;
import io.hudijoin.source.Merge;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.source.Sources;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.Fence;
import io.hudijoin.storage.fencing.JobLock;
import io.hudijoin.storage.fencing.Lease;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folder from which a job resumes: its identity, its saved state and its progress. */
public final class JobRecord implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JobRecord.class);
  private static final String EXAMINED = "examined";

  private final Location folder;
  private final Deque<AutoCloseable> held = new ArrayDeque<>();
  private final Set<String> locked = new HashSet<>();
  private Deployment deployment;
  private Plan plan;
  private Sources sources;
  private Lease lease;
  private Path scratch;

  /**
   * The files through which other processes reach a run. They need no port, which for a job on YARN
   * or Kubernetes is often out of a user's reach.
   */
  public record ControlFiles(Location record) {
    /** The run writes its report here every second. */
    public Location status() {
      return record.resolve("status.json");
    }

    /** Asks the run to save and stop. */
    public Location stop() {
      return record.resolve("stop");
    }

    /** Asks the run for a checkpoint. */
    public Location hurry() {
      return CheckpointRequest.in(record).file();
    }
  }

  private JobRecord(Location folder) {
    this.folder = folder;
  }

  /** Takes the record for one run, and brings it and the job's tables in line with the job. */
  public static JobRecord open(JobDescription job, Launch launch, Map<String, String> secrets) {
    JobRecord record = new JobRecord(new Location(job.state()));
    try {
      record.take(job, launch, secrets);
      return record;
    } catch (IOException | UncheckedIOException e) {
      IOUtils.closeAllQuietly(record.held);
      throw unusable(e);
    } catch (RuntimeException e) {
      IOUtils.closeAllQuietly(record.held);
      throw e;
    }
  }

  public static Refusal unusable(Exception cause) {
    return Cause.STORAGE.refusal(
        "The job's folders cannot be used: " + cause.getMessage(),
        "check the path, its permissions and the free space. For HDFS and S3, also check"
            + " HADOOP_CONF_DIR and the AWS_ variables.");
  }

  private void take(JobDescription job, Launch launch, Map<String, String> secrets)
      throws IOException {
    boolean onCluster = launch.onCluster();
    // Once before anything is written, and again under the locks, where the answer holds.
    JobDiff first = new JobDiff(job, launch.reload()).requireAllowed();
    UnmarkedZeroDates zeroDates = new UnmarkedZeroDates(first, secrets);
    JobLock lock = JobLock.acquire(folder, onCluster, "Job " + job.name() + " is running already");
    held.push(lock);
    lease = lock.lease().orElse(null);
    lock(first.plan, !onCluster);
    JobDiff diff = merged(job, launch.reload(), secrets);
    held.push(() -> sources.close());
    settle(diff, secrets);
    ControlFiles ofTheLastRun = new ControlFiles(folder);
    List.of(ofTheLastRun.status(), ofTheLastRun.stop(), ofTheLastRun.hurry())
        .forEach(Location::delete);
    scratch = folder.resolve("scratch").scratch();
    prepare(diff);
    zeroDates.post();
    noteExamined(definitions());
    held.push(() -> sources.stopped());
  }

  /**
   * Brings the record in line again, for a run whose Flink job has ended. It may have gained
   * tables.
   */
  public void redeploy(
      JobDescription job, Reload reload, Map<String, String> secrets, boolean mayMerge)
      throws IOException {
    JobDiff diff =
        mayMerge ? merged(job, reload, secrets) : new JobDiff(job, reload).requireAllowed();
    // A job manager has only been handed the lease, and its tasks raise their own fences.
    if (!held.isEmpty()) {
      lock(diff.plan, true);
    }
    UnmarkedZeroDates zeroDates = new UnmarkedZeroDates(diff, secrets);
    sources.stopped();
    sources.close();
    settle(diff, secrets);
    prepare(diff);
    zeroDates.post();
  }

  /** Takes the tables that this run does not hold yet. */
  private void lock(Plan next, boolean fences) throws IOException {
    int before = locked.size();
    for (Plan.Table table : next.tables()) {
      if (!locked.contains(table.name())) {
        held.push(Tables.lock(table, folder));
        locked.add(table.name());
      }
    }
    if (fences && locked.size() > before) {
      lease().ifPresent(own -> held.push(Fence.raise(own.term(), written(next.job()))));
    }
  }

  /** If nothing else changes, and some sources were saved close enough, one goes on for all. */
  private JobDiff merged(JobDescription job, Reload reload, Map<String, String> secrets)
      throws IOException {
    JobDiff diff = new JobDiff(job, reload).requireAllowed();
    try (Sources saved = new Sources(diff.plan, secrets)) {
      List<Merge> merges = diff.changesNothing() ? saved.merges() : List.of();
      Merge merge = merges.stream().filter(Merge::isAligned).findFirst().orElse(null);
      if (merge == null) {
        return diff;
      }
      LOG.info("Source {} takes over the tables of {}", merge.into(), merge.from());
      merge.handOver();
      Deployment fewer = diff.before;
      for (String source : merge.from()) {
        fewer = fewer.merged(source, merge.into());
      }
      fewer.save(folder);
    }
    return new JobDiff(job, reload).requireAllowed();
  }

  /** By source, how many changes to its tables' definitions it has gone on after, if any. */
  public Map<String, Long> definitions() {
    Map<String, Long> counts = new HashMap<>();
    for (String source : plan.servers().keySet()) {
      counts.put(source, store().read(source).count(ProgressEntry.DEFINITIONS));
    }
    counts.values().removeIf(count -> count == 0);
    return counts;
  }

  /** Notes that a preflight has come after so many of the {@link #definitions}. */
  public void noteExamined(Map<String, Long> definitions) {
    store().post(EXAMINED, new ProgressEntry(0, 0, definitions));
  }

  public boolean isExamined() {
    Map<String, Long> passed = definitions();
    return passed.isEmpty()
        || store().read(EXAMINED).counts().entrySet().containsAll(passed.entrySet());
  }

  private void settle(JobDiff diff, Map<String, String> secrets) {
    sources = new Sources(diff.plan, secrets);
    sources.all().forEach(source -> source.settle(diff.resumption()));
  }

  /** As it is deployed now, whatever comes later. It must not be closed. */
  public JobRecord current() {
    return looking(folder, deployment, plan, sources);
  }

  /** The record of a job that another may be running. It must not be closed. */
  public static JobRecord looking(
      Location folder, Deployment deployment, Plan plan, Sources sources) {
    JobRecord record = new JobRecord(folder);
    record.deployment = deployment;
    record.plan = plan;
    record.sources = sources;
    return record;
  }

  /** The same, for a run that has been handed the lease, and so may deploy the job again. */
  public JobRecord under(Lease handed) {
    lease = handed;
    return this;
  }

  /** The cleanup is noted first and every step can be repeated, so a kill may come anywhere. */
  private void prepare(JobDiff diff) throws IOException {
    plan = diff.plan;
    for (Plan.Table table : diff.replaced()) {
      Tables.replace(plan, table, diff.before.id(), diff.rearranges(table.name()));
    }
    if (diff.keepsState()) {
      // From the next line on, a new source counts as one that resumes.
      sources.all().forEach(SourceHandle::save);
    }
    deployment = diff.next();
    deployment.save(folder);
    Deployment.Cleanup cleanup = deployment.cleanup();
    if (diff.keepsState()) {
      states().drop(uid -> cleanup.covers(uid) || uid.equals(SavedStates.CONTROL_UID));
      store().remove(cleanup::covers);
      dropStaleLogs(cleanup);
      stale().deleteDrafts();
    } else {
      Location progress = new Location(store().folder());
      List.of(states().checkpoints(), states().savepoints(), progress, stale())
          .forEach(Location::delete);
    }
    releaseMarks(diff.before);
    for (Plan.Table table : plan.tables()) {
      if (cleanup.tables().contains(table.name())) {
        Tables.discard(table);
      }
      Tables.create(plan, table, id());
      Tables.noteWriter(table, folder);
    }
    sources.all().forEach(SourceHandle::save);
    deployment.cleaned().save(folder);
  }

  private void dropStaleLogs(Deployment.Cleanup cleanup) {
    for (String log : stale().names()) {
      if (cleanup.covers(URLDecoder.decode(log, StandardCharsets.UTF_8))) {
        stale().resolve(log).delete();
      }
    }
  }

  /** A reader that is gone would hold a table's old files back for days. */
  private void releaseMarks(Deployment before) {
    for (Deployment.Table was : before.tables().values()) {
      for (String path : was.reads()) {
        if (deployment.tables().values().stream()
            .filter(now -> now.paused() == null)
            .noneMatch(now -> now.generation() == was.generation() && now.reads().contains(path))) {
          ReaderMarks.release(path, Plan.inGeneration(id(), was.generation()));
        }
      }
    }
  }

  /** The folders that only the holder of the job's lease may change. */
  public static List<String> written(JobDescription job) {
    return Stream.concat(Stream.of(job.state()), job.writes().stream().map(Write::path)).toList();
  }

  public Location folder() {
    return folder;
  }

  public Optional<Lease> lease() {
    return Optional.ofNullable(lease);
  }

  public Deployment deployment() {
    return deployment;
  }

  public Plan plan() {
    return plan;
  }

  public Sources sources() {
    return sources;
  }

  public String id() {
    return deployment.id();
  }

  /** For each table with a refill under way, its {@link Refill#since}. */
  public Map<String, String> refills() {
    Map<String, String> refills = new HashMap<>();
    deployment.tables().forEach((name, table) -> refills.put(name, table.refilledSince()));
    refills.values().removeIf(Objects::isNull);
    return refills;
  }

  public SavedStates states() {
    return new SavedStates(folder);
  }

  public ProgressStore store() {
    return ProgressStore.of(folder);
  }

  /** Holds a folder for each join that repairs. */
  public Location stale() {
    return folder.resolve("stale");
  }

  /** Flink's working files. */
  public Path scratch() {
    return scratch;
  }

  @Override
  public void close() throws IOException {
    try {
      FileUtils.deleteDirectory(scratch().toFile());
    } finally {
      IOUtils.closeAllQuietly(held);
    }
  }
}
