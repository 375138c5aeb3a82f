package io.hudijoin.run;

import io.hudijoin.description.JobDescription;
import io.hudijoin.hudi.ReaderMarks;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;

/** The folder from which a job resumes: its identity, its saved state and its progress. */
final class JobRecord implements AutoCloseable {
  private final Path folder;
  private final Deque<AutoCloseable> held = new ArrayDeque<>();
  private Deployment deployment;
  private Plan plan;
  private Topics topics;

  private JobRecord(Path folder) {
    this.folder = folder;
  }

  /**
   * Takes the record for one run, and brings it and the job's tables in line with the job.
   *
   * @param rebuild the tables to discard first
   */
  static JobRecord open(JobDescription job, List<String> rebuild, Map<String, String> secrets)
      throws IOException {
    JobRecord record = new JobRecord(Path.of(job.state()));
    // Once before anything is written, and again under the locks, where the answer holds.
    Revision first = new Revision(job, rebuild).requireAllowed();
    try {
      record.topics = new Topics(first.plan(), secrets);
      record.held.push(record.topics);
      record.topics.settle(first, !rebuild.isEmpty());
      record.held.push(JobLock.acquire(record.folder, "Job " + job.name() + " is running already"));
      for (Plan.Table table : first.plan().tables()) {
        record.held.push(Tables.lock(table));
      }
      record.prepare(new Revision(job, rebuild).requireAllowed());
      record.held.push(record.topics::commitOffsets);
      return record;
    } catch (IOException | RuntimeException e) {
      IOUtils.closeAllQuietly(record.held);
      throw e;
    }
  }

  /** The record of a job that another may be running. It must not be closed. */
  static JobRecord looking(Path folder, Deployment deployment, Plan plan, Topics topics) {
    JobRecord record = new JobRecord(folder);
    record.deployment = deployment;
    record.plan = plan;
    record.topics = topics;
    return record;
  }

  /** The cleanup is noted first and every step can be repeated, so a kill may come anywhere. */
  private void prepare(Revision revision) throws IOException {
    plan = revision.plan();
    deployment = revision.next();
    for (String ofTheLastRun : List.of("status.json", "stop")) {
      Files.deleteIfExists(folder.resolve(ofTheLastRun));
    }
    FileUtils.deleteDirectory(scratch().toFile());
    Files.createDirectories(scratch());
    deployment.save(folder);
    Deployment.Cleanup cleanup = deployment.cleanup();
    if (revision.keepsState()) {
      states().drop(cleanup::covers);
      board().remove(cleanup::covers);
      dropStaleLogs(cleanup);
    } else {
      for (Path each :
          List.of(
              states().checkpoints(), states().savepoints(), Path.of(board().folder()), stale())) {
        FileUtils.deleteDirectory(each.toFile());
      }
    }
    releaseMarks(revision.before());
    for (Plan.Table table : plan.tables()) {
      if (cleanup.tables().contains(table.name())) {
        Tables.discard(table);
      }
      Tables.create(plan, table, id());
    }
    topics.save();
    deployment.cleaned().save(folder);
  }

  private void dropStaleLogs(Deployment.Cleanup cleanup) throws IOException {
    for (String log : Objects.requireNonNullElse(stale().toFile().list(), new String[0])) {
      if (cleanup.covers(URLDecoder.decode(log, StandardCharsets.UTF_8))) {
        FileUtils.deleteDirectory(stale().resolve(log).toFile());
      }
    }
  }

  /** A reader that is gone would hold a table's old files back for days. */
  private void releaseMarks(Deployment before) throws IOException {
    for (Deployment.Table was : before.tables().values()) {
      for (String path : was.reads()) {
        if (deployment.tables().values().stream()
            .noneMatch(now -> now.generation() == was.generation() && now.reads().contains(path))) {
          ReaderMarks.release(path, readerName(was.generation()));
        }
      }
    }
  }

  Plan plan() {
    return plan;
  }

  Topics topics() {
    return topics;
  }

  String id() {
    return deployment.id();
  }

  /** The name by which a Hudi table knows the job's source of a generation. */
  String readerName(int generation) {
    return Plan.inGeneration(id(), generation);
  }

  /** For each table with a refill under way, the latest time on its timeline before that. */
  Map<String, String> refills() {
    Map<String, String> refills = new HashMap<>();
    deployment.tables().forEach((name, table) -> refills.put(name, table.refilledSince()));
    refills.values().removeIf(Objects::isNull);
    return refills;
  }

  SavedStates states() {
    return new SavedStates(folder);
  }

  Board board() {
    return board(folder);
  }

  static Board board(Path record) {
    return new Board(record.resolve("progress").toString());
  }

  /** Holds a folder for each join that repairs. */
  Path stale() {
    return folder.resolve("stale");
  }

  /** Flink's working files. They lie here so that the next run can clear what a kill leaves. */
  Path scratch() {
    return folder.resolve("scratch");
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
