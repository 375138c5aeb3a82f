package io.hudijoin.run;

import io.hudijoin.Json;
import io.hudijoin.Refusal;
import io.hudijoin.description.JobDescription;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.flink.util.FileUtils;

/** The folder from which a job resumes: its identity, its saved state and its progress. */
final class JobRecord implements AutoCloseable {
  private static final int FORMAT = 1;

  /**
   * The file job.json.
   *
   * @param shapes what each table is made of, which saved state depends on
   */
  record Stored(int format, String id, Map<String, String> shapes, JobDescription description) {}

  private final Path folder;
  private final String id;
  private final JobLock lock;

  private JobRecord(Path folder, String id, JobLock lock) {
    this.folder = folder;
    this.id = id;
    this.lock = lock;
  }

  /** Takes the record for one run, and creates what is missing of it and of the job's tables. */
  static JobRecord open(Plan plan) throws IOException {
    Path folder = Path.of(plan.job().state());
    // Once before anything is written, and again under the lock, where the answer holds.
    check(plan, folder);
    JobLock lock = JobLock.acquire(folder, plan.job().name());
    try {
      String id = check(plan, folder);
      Json.write(folder.resolve("job.json"), new Stored(FORMAT, id, shapes(plan), plan.job()));
      for (Plan.Table table : plan.tables()) {
        Tables.create(plan, table, id);
      }
      JobRecord record = new JobRecord(folder, id, lock);
      FileUtils.deleteDirectory(record.scratch().toFile());
      Files.createDirectories(record.scratch());
      return record;
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Returns the job's id, which is new if the job is. */
  private static String check(Plan plan, Path folder) throws IOException {
    Stored stored = Json.read(folder.resolve("job.json"), Stored.class).orElse(null);
    if (stored != null && stored.format > FORMAT) {
      throw new Refusal(
          "The job in " + folder + " was last run by a newer hudijoin.", "upgrade hudijoin.");
    }
    boolean resuming = stored != null && new SavedStates(folder).any();
    if (resuming) {
      requireSame(stored.shapes, shapes(plan));
    }
    String id = stored == null ? UUID.randomUUID().toString() : stored.id;
    for (Plan.Table table : plan.tables()) {
      Tables.check(table, id, resuming);
    }
    return id;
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
    try (lock) {
      FileUtils.deleteDirectory(scratch().toFile());
    }
  }
}
