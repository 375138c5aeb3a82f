package io.hudijoin.run;

import io.hudijoin.Refusal;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;

/** Matches the tables of a plan with the folders that are there. */
final class Tables {
  private static final int LEAST_DEFAULT_BUCKETS = 4;

  private Tables() {}

  /**
   * Refuses a table that this job may not write. Changes nothing.
   *
   * @param resuming whether the job has saved state, which needs its tables
   */
  static void check(Plan.Table table, String jobId, boolean resuming) throws IOException {
    Write write = table.write();
    HudiOptions.check(write.name(), write.options());
    TableInfo info = TableInfo.find(write.path()).orElse(null);
    if (info == null && resuming) {
      throw new Refusal(
          "The job has saved state, but its table " + write.path() + " is gone.",
          "put the table back, or " + Refusal.START_OVER);
    } else if (info == null && holdsFiles(Path.of(write.path()))) {
      throw new Refusal(
          write.path() + " holds files that hudijoin did not write.",
          "give the table another name or path.");
    } else if (info != null && !info.ownerId().equals(jobId)) {
      throw new Refusal(
          "The table %s belongs to another job, named %s, or to one whose state has been deleted."
              .formatted(write.path(), info.ownerName()),
          "give the table another name. If this job has that name and is to replace the table, "
              + Refusal.START_OVER);
    } else if (info != null && write.buckets() != null && write.buckets() != info.buckets()) {
      throw new Refusal(
          "Table %s asks for %d buckets, but was created with %d, and that cannot change."
              .formatted(write.name(), write.buckets(), info.buckets()),
          "leave buckets= out, or " + Refusal.START_OVER);
    } else if (info != null && !info.schema().storesAs(table.input().schema())) {
      throw new Refusal(
          "Table %s has the columns %s, but the job would now write %s."
              .formatted(write.name(), info.schema(), table.input().schema()),
          "undo the change, or " + Refusal.START_OVER);
    }
  }

  /** Refuses to discard what this job, or an earlier one of its name, did not write. */
  static void checkDiscard(Plan.Table table, String jobId, String jobName) throws IOException {
    Write write = table.write();
    TableInfo info = TableInfo.find(write.path()).orElse(null);
    if (info == null || !info.ownerId().equals(jobId) && !info.ownerName().equals(jobName)) {
      check(table, jobId, false);
    }
    HudiOptions.check(write.name(), write.options());
  }

  /** Keeps out a second writer that has the job's id, as a copy of its record has. */
  static JobLock lock(Plan.Table table) throws IOException {
    return JobLock.acquire(
        TableInfo.folder(table.write().path()),
        "Another run is writing the table " + table.write().path());
  }

  static void discard(Plan.Table table) throws IOException {
    TableCreator.discard(table.write().path(), lockFile(table.write().path()));
  }

  static void create(Plan plan, Plan.Table table, String jobId) throws IOException {
    Write write = table.write();
    int buckets =
        write.buckets() != null
            ? write.buckets()
            : Math.max(LEAST_DEFAULT_BUCKETS, plan.job().parallelism());
    TableCreator.create(
        write.path(),
        new TableInfo(
            TableInfo.FORMAT,
            UUID.randomUUID().toString(),
            jobId,
            plan.job().name(),
            write.database(),
            write.name(),
            buckets,
            table.input().schema()));
  }

  static TableSpec forWriting(Plan.Table table) {
    Write write = table.write();
    return new TableSpec(
        write.path(),
        TableInfo.find(write.path()).orElseThrow(),
        write.compaction(),
        write.retainMillis(),
        write.options());
  }

  static TableSpec forReading(HudiScan scan) {
    return TableSpec.forReading(scan.path(), TableInfo.find(scan.path()).orElseThrow());
  }

  private static Path lockFile(String table) {
    return JobLock.file(TableInfo.folder(table));
  }

  /** The lock and a draft are what a crash leaves before a table's first file is written. */
  private static boolean holdsFiles(Path folder) throws IOException {
    if (!Files.exists(folder)) {
      return false;
    }
    try (Stream<Path> all = Files.walk(folder)) {
      return all.anyMatch(
          path ->
              Files.isRegularFile(path)
                  && !path.toString().endsWith(".json.draft")
                  && !path.equals(lockFile(folder.toString())));
    }
  }
}
