package io.hudijoin.run;

import io.hudijoin.Json;
import io.hudijoin.Refusal;
import io.hudijoin.description.JobDescription;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;

/** The folder from which a job resumes: its identity, its saved state and its progress. */
final class JobRecord implements AutoCloseable {
  private static final int FORMAT = 1;

  /**
   * The file job.json.
   *
   * @param shapes what each table is made of, which saved state depends on
   * @param discarding a rebuild has begun to delete, so the next run must finish that
   */
  record Stored(
      int format,
      String id,
      Map<String, String> shapes,
      boolean discarding,
      JobDescription description) {}

  private final Path folder;
  private final Deque<JobLock> locks = new ArrayDeque<>();
  private String id;

  private JobRecord(Path folder) {
    this.folder = folder;
  }

  /**
   * Takes the record for one run, and creates what is missing of it and of the job's tables.
   *
   * @param rebuild whether to discard the saved state and the tables first
   */
  static JobRecord open(Plan plan, boolean rebuild) throws IOException {
    JobRecord record = new JobRecord(Path.of(plan.job().state()));
    // Once before anything is written, and again under the locks, where the answer holds.
    record.check(plan, rebuild);
    try {
      record.locks.push(
          JobLock.acquire(record.folder, "Job " + plan.job().name() + " is running already"));
      for (Plan.Table table : plan.tables()) {
        record.locks.push(Tables.lock(table));
      }
      record.prepare(plan, record.check(plan, rebuild));
      return record;
    } catch (IOException | RuntimeException e) {
      IOUtils.closeAllQuietly(record.locks);
      throw e;
    }
  }

  /** Changes nothing, and returns what job.json is to hold. */
  private Stored check(Plan plan, boolean rebuild) throws IOException {
    Stored stored = Json.read(file(), Stored.class).orElse(null);
    if (stored != null && stored.format > FORMAT) {
      throw new Refusal(
          "The job in " + folder + " was last run by a newer hudijoin.", "upgrade hudijoin.");
    }
    boolean discarding = rebuild || stored != null && stored.discarding;
    boolean resuming = !discarding && stored != null && states().any();
    if (resuming) {
      requireSame(stored.shapes, shapes(plan));
    }
    String jobId = stored == null ? UUID.randomUUID().toString() : stored.id;
    for (Plan.Table table : plan.tables()) {
      if (discarding) {
        Tables.checkDiscard(table, jobId, plan.job().name());
      } else {
        Tables.check(table, jobId, resuming);
      }
    }
    return new Stored(FORMAT, jobId, shapes(plan), discarding, plan.job());
  }

  private void prepare(Plan plan, Stored stored) throws IOException {
    id = stored.id;
    for (String ofTheLastRun : List.of("status.json", "stop")) {
      Files.deleteIfExists(folder.resolve(ofTheLastRun));
    }
    FileUtils.deleteDirectory(scratch().toFile());
    Files.createDirectories(scratch());
    Json.write(file(), stored);
    if (stored.discarding) {
      for (Path each :
          List.of(states().checkpoints(), states().savepoints(), Path.of(board().folder()))) {
        FileUtils.deleteDirectory(each.toFile());
      }
      for (Plan.Table table : plan.tables()) {
        Tables.discard(table);
      }
      Json.write(file(), new Stored(FORMAT, id, stored.shapes, false, plan.job()));
    }
    for (Plan.Table table : plan.tables()) {
      Tables.create(plan, table, id);
    }
  }

  private Path file() {
    return folder.resolve("job.json");
  }

  private static void requireSame(Map<String, String> before, Map<String, String> now) {
    SortedSet<String> tables = new TreeSet<>(before.keySet());
    tables.addAll(now.keySet());
    for (String table : tables) {
      if (!Objects.equals(before.get(table), now.get(table))) {
        throw new Refusal(
            "The job's saved state does not fit its table %s any more.\n  was: %s\n  now: %s"
                .formatted(
                    table,
                    before.getOrDefault(table, "not written"),
                    now.getOrDefault(table, "not written")),
            "undo the change, or " + Refusal.START_OVER);
      }
    }
  }

  private static Map<String, String> shapes(Plan plan) {
    Map<String, String> shapes = new TreeMap<>();
    plan.tables().forEach(table -> shapes.put(table.name(), table.input().shape()));
    return shapes;
  }

  String id() {
    return id;
  }

  SavedStates states() {
    return new SavedStates(folder);
  }

  Board board() {
    return new Board(folder.resolve("progress").toString());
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
      IOUtils.closeAllQuietly(locks);
    }
  }
}
