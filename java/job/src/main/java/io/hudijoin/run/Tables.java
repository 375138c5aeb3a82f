package io.hudijoin.run;

import io.hudijoin.Refusal;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.Layout;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Matches the tables of a plan with the folders that are there. */
final class Tables {
  private static final int LEAST_DEFAULT_BUCKETS = 4;

  private Tables() {}

  /**
   * Refuses a table that this job may neither write nor discard: one that neither it nor an earlier
   * job of its name has written. Returns the table if there is one.
   */
  static Optional<TableInfo> check(Plan.Table table, String jobId, String jobName)
      throws IOException {
    Write write = table.write();
    HudiOptions.check(write.name(), write.options());
    TableInfo info = TableInfo.find(write.path()).orElse(null);
    if (info == null && holdsFiles(Path.of(write.path()))) {
      throw new Refusal(
          write.path() + " holds files that hudijoin did not write.",
          "give the table another name or path.");
    } else if (info != null && !info.ownerId().equals(jobId) && !info.ownerName().equals(jobName)) {
      throw new Refusal(
          "The table %s belongs to another job, named %s."
              .formatted(write.path(), info.ownerName()),
          "give the table another name or path.");
    }
    return Optional.ofNullable(info);
  }

  /** Why the job cannot go on with a table that it may discard. */
  static Optional<String> misfit(Plan.Table table, TableInfo info, String jobId) {
    Write write = table.write();
    if (!info.ownerId().equals(jobId)) {
      return Optional.of(
          "The table %s belongs to another job of this name, or to one whose state has been deleted."
              .formatted(write.path()));
    } else if (write.buckets() != null && write.buckets() != info.buckets()) {
      return Optional.of(
          "Table %s asks for %d buckets, but was created with %d, and that cannot change."
              .formatted(write.name(), write.buckets(), info.buckets()));
    } else if (!layout(write).equals(info.layout())) {
      return Optional.of(
          "Table %s asks to be %s, but was created %s, and that cannot change."
              .formatted(write.name(), layout(write), info.layout()));
    }
    return Optional.empty();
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
            : Math.max(
                layout(write).partitioned() ? 1 : LEAST_DEFAULT_BUCKETS, plan.job().parallelism());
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
            table.input().schema(),
            layout(write)));
  }

  static TableSpec forWriting(Plan.Table table) {
    Write write = table.write();
    return new TableSpec(
        write.path(),
        TableInfo.find(write.path()).orElseThrow(),
        write.compaction() && !write.copyOnWrite(),
        write.retainMillis(),
        write.options());
  }

  static TableSpec forReading(HudiScan scan) {
    return TableSpec.forReading(
        scan.path(), TableInfo.findAny(scan.path()).orElseThrow().with(scan.schema()));
  }

  static TableSpec forReading(String path) {
    return TableSpec.forReading(
        path,
        TableInfo.findAny(path)
            .orElseThrow(
                () ->
                    new Refusal(
                        "There is no Hudi table at " + path + ".",
                        "check the path, or submit the job that writes the table.")));
  }

  private static Layout layout(Write write) {
    return new Layout(write.copyOnWrite(), write.partitionBy());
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
