package io.hudijoin.deployment;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.rows.FloatDigits;
import io.hudijoin.plan.Plan;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.JobLock;
import io.hudijoin.storage.fencing.Lease;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;

/** Matches the tables of a plan with the folders that are there. */
public final class Tables {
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
    if (info == null && holdsFiles(write.path())) {
      throw taken(write, write.path() + " holds files that hudijoin did not write.");
    } else if (info != null && !info.ownerId().equals(jobId) && !info.ownerName().equals(jobName)) {
      String found = "The table %s belongs to another job, named %s.";
      throw taken(write, found.formatted(write.path(), info.ownerName()));
    }
    return Optional.ofNullable(info);
  }

  /** Why the job cannot go on with a table that it may discard. */
  static Optional<String> misfit(Plan.Table table, TableInfo info, String jobId)
      throws IOException {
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
    return FloatDigits.misfit(write.path(), info);
  }

  /**
   * Keeps out a second writer that has the job's id, as a copy of its record has. A run that holds
   * a lease leaves word of it with the table, and any other holds a file lock there.
   */
  static AutoCloseable lock(Plan.Table table, Location record) throws IOException {
    String path = table.write().path();
    String ifHeld = "Another run is writing the table " + path;
    Optional<Location> other =
        Json.read(writerFile(path), String.class)
            .map(Location::new)
            .filter(last -> !last.equals(record))
            .map(JobLock::leaseFolder)
            .filter(Lease::isHeld);
    if (other.isPresent()) {
      throw JobLock.held(ifHeld, other.get());
    }
    Location folder = TableInfo.folder(path);
    return folder.isLocal() ? JobLock.acquire(folder, false, ifHeld) : () -> {};
  }

  static void noteWriter(Plan.Table table, Location record) {
    Json.write(writerFile(table.write().path()), record.path());
  }

  static void discard(Plan.Table table) throws IOException {
    TableCreator.discard(table.write().path(), lockFile(table.write().path()));
  }

  static void create(Plan plan, Plan.Table table, String jobId) throws IOException {
    Write write = table.write();
    TableCreator.create(
        write.path(),
        new TableInfo(
            TableInfo.FORMAT,
            UUID.randomUUID().toString(),
            jobId,
            plan.job().name(),
            write.database(),
            write.name(),
            Buckets.of(plan, table),
            table.input().schema(),
            layout(write),
            null,
            null));
  }

  public static TableSpec forReading(String path) {
    TableInfo info = TableInfo.findAny(path).orElse(null);
    if (info == null) {
      throw Cause.TABLE_MISSING
          .refusal(
              "There is no Hudi table at " + path + ".",
              "check the path, or submit the job that writes the table.")
          .about(path);
    }
    return TableSpec.forReading(path, info);
  }

  private static Refusal taken(Write write, String found) {
    return Cause.STORAGE.refusal(found, "give the table another name or path.").about(write.name());
  }

  private static TableLayout layout(Write write) {
    return new TableLayout(write.copyOnWrite(), write.partitionBy());
  }

  private static Location lockFile(String table) {
    return JobLock.file(TableInfo.folder(table));
  }

  private static Location writerFile(String table) {
    return TableInfo.folder(table).resolve("writer.json");
  }

  /** The lock is what a crash leaves before a table's first file is written. */
  private static boolean holdsFiles(String table) {
    return new Location(table).files().anyMatch(file -> !file.equals(lockFile(table)));
  }
}
