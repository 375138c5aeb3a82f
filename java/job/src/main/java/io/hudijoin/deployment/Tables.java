package io.hudijoin.deployment;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Findings;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TableVersion;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.rows.FloatDigits;
import io.hudijoin.hudi.rows.KeptRows;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.JobLock;
import io.hudijoin.storage.fencing.Lease;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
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

  /** Refuses a change under which a table could not keep the rows that it has marked as deleted. */
  static Optional<TableAction> losesDeletedRows(Plan.Table table, TableInfo found) {
    String path = table.write().path();
    if (found.softDelete() == null || !TableCreator.isWhole(path)) {
      return Optional.empty();
    }
    boolean ends = table.write().softDelete() == null;
    return (ends
            ? Optional.of("it no longer has soft_delete")
            : KeptRows.obstacle(found.schema(), table.input().schema()))
        .filter(any -> !new Timeline(table.forWriting()).last().equals(Commit.NONE))
        .map(
            why ->
                TableAction.refused(
                    ends ? Cause.JOB_CHANGED : Cause.DEFINITION_CHANGED,
                    "Table %s would lose its deleted rows, which no source has, since %s."
                        .formatted(table.name(), why)));
  }

  /** Why a table's rows must go to other buckets or folders, or get other record keys. */
  static Optional<String> misfit(Plan.Table table, TableInfo found) throws IOException {
    Write write = table.write();
    TableInfo planned = TableInfo.planned(write.path());
    TableLayout step = layout(write).stepFrom(found.layout());
    if (!step.equals(planned.layout()) || !planned.halfway() && !step.equals(layout(write))) {
      return Optional.of("It was %s, and is to be %s.".formatted(planned.layout(), layout(write)));
    } else if (write.buckets() != null && write.buckets() != planned.buckets()) {
      return Optional.of(
          "It had %d buckets, and is to have %d.".formatted(planned.buckets(), write.buckets()));
    }
    return FloatDigits.misfit(write.path(), planned);
  }

  /**
   * Keeps out a second writer that has the job's id, as a copy of its record has. Each run leaves
   * word of its record with the table, which serves if that has a lease. Any other holds a file
   * lock there.
   */
  static AutoCloseable lock(Plan.Table table, Location record) throws IOException {
    String path = table.write().path();
    String ifHeld = "Another run is writing the table " + path;
    Optional<Location> other =
        writer(path)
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

  /** The record of the job that has last written a table. */
  public static Optional<Location> writer(String table) {
    return Json.read(writerFile(table), String.class).map(Location::new);
  }

  static void discard(Plan.Table table) throws IOException {
    TableCreator.discard(table.write().path(), lockFile(table.write().path()));
  }

  static void create(Plan plan, Plan.Table table, String jobId) throws IOException {
    int buckets = Buckets.of(plan, table, layout(table.write()));
    int version = Objects.requireNonNullElse(table.write().tableVersion(), TableVersion.DEFAULT);
    TableCreator.create(table.write().path(), details(plan, table, jobId, buckets), version);
  }

  /** Tells of a table that is there in another version than the one that is asked for. */
  static void warnOfVersion(Write write, Findings findings) {
    if (write.tableVersion() != null && TableCreator.isWhole(write.path())) {
      int version = TableVersion.of(write.path());
      if (version != write.tableVersion()) {
        findings.warn(
            "Table %s keeps its table version %d, although the job asks for %d."
                .formatted(write.name(), version, write.tableVersion()),
            "write it under another name, or " + Refusal.rebuild(List.of(write.name())));
      }
    }
  }

  /** Unless it asks for a number, a table keeps its buckets while they count the same thing. */
  static void replace(Plan plan, Plan.Table table, String jobId, boolean rearranges)
      throws IOException {
    Write write = table.write();
    TableInfo old = TableInfo.find(write.path()).orElseThrow();
    TableLayout step = layout(write).stepFrom(old.layout());
    boolean keeps = write.buckets() == null && step.partitioned() == old.layout().partitioned();
    int buckets = keeps ? old.buckets() : Buckets.of(plan, table, step);
    Replacement.begin(write.path(), details(plan, table, jobId, buckets), rearranges);
  }

  private static TableInfo details(Plan plan, Plan.Table table, String jobId, int buckets) {
    Write write = table.write();
    return new TableInfo(
            UUID.randomUUID().toString(),
            jobId,
            plan.job().name(),
            write.database(),
            write.name(),
            buckets,
            table.input().schema(),
            layout(write))
        .softDeleting(
            table.input() instanceof Node.Paused
                ? TableInfo.planned(write.path()).softDelete()
                : write.softDelete());
  }

  /** As other tools see it, with the rows that are marked as deleted. */
  public static TableSpec forReading(String path) {
    TableInfo info = TableInfo.findAny(path).orElse(null);
    if (info == null) {
      throw Cause.TABLE_MISSING
          .refusal(
              "There is no Hudi table at " + path + ".",
              "check the path, or submit the job that writes the table.")
          .about(path);
    }
    return TableSpec.forReading(path, info.stored());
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

  /** Holds the tables that are there against a job's saved state. */
  static final class Custody {
    private final String jobId;
    private final boolean hasState;
    private final SavedStates states;
    private final ProgressStore store;
    private Long saved;

    Custody(String jobId, boolean hasState, SavedStates states, ProgressStore store) {
      this.jobId = jobId;
      this.hasState = hasState;
      this.states = states;
      this.store = store;
    }

    /**
     * Why the saved state is not that of a table. A refill can take such a table over, but only
     * when asked, since nothing shows that its rows came from today's sources.
     */
    Optional<TableAction> estranged(Plan.Table table, boolean hasOwnState) {
      String path = table.write().path();
      String found = null;
      if (!TableInfo.planned(path).ownerId().equals(jobId)) {
        found =
            "The table %s belongs to another job of this name, or to one whose state has been deleted."
                .formatted(path);
      } else if (!hasOwnState) {
        // A table's first commit comes after the job's first checkpoint.
        if (!hasState && Timeline.announced(table.forWriting()).equals(Commit.NONE)) {
          return Optional.empty();
        }
        found =
            "Table %s was written before, but the job has no saved state for it."
                .formatted(table.name());
      }
      if (!TableCreator.isWhole(path)) {
        String lost = "Table %s has lost its hoodie.properties.".formatted(table.name());
        return Optional.of(TableAction.refused(Cause.STORAGE, lost));
      }
      try {
        // The job may be running, so the figure that must be the lower is read first.
        long commits = store.read(ProgressStore.table(table.name())).position();
        Commit last = new Timeline(table.forWriting()).last();
        return found == null
            ? outOfStep(table, last, commits)
            : Optional.of(TableAction.refused(Cause.JOB_CHANGED, found, table.canReadAgain()));
      } catch (Refusal refusal) {
        return Optional.of(TableAction.refused(refusal.cause(), refusal.found()));
      }
    }

    private Optional<TableAction> outOfStep(Plan.Table table, Commit last, long commits) {
      if (saved == null || saved < last.checkpoint()) {
        saved = newestCheckpoint();
      }
      try {
        last.requireInStep(table.forWriting().info(), saved, commits);
        return Optional.empty();
      } catch (Refusal refusal) {
        return Optional.of(
            TableAction.refused(refusal.cause(), refusal.found(), table.canReadAgain()));
      }
    }

    private long newestCheckpoint() {
      try {
        return states.newest().map(SavedStates.Saved::checkpoint).orElse(0L);
      } catch (IOException | RuntimeException e) {
        throw Cause.STORAGE.refusal(
            "The saved state in %s cannot be read: %s.".formatted(states.record(), e),
            "put it back from a backup. Or delete that folder, and write the tables again with"
                + " `submit JOB --refill`. One that reads a topic needs `--rebuild`.");
      }
    }
  }
}
