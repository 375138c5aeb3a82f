package io.hudijoin.source.hudi;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Reliance;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Rows;
import io.hudijoin.source.Copies;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.source.SourceKind;
import io.hudijoin.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.flink.shaded.guava31.com.google.common.base.Suppliers;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** Hudi tables: the job's own, another job's, and those of other tools. */
public final class HudiSourceKind implements SourceKind {
  @Override
  public void requireContinuous(Plan.Table table, ProgressStore progress) {
    for (HudiScan scan : table.nodes(HudiScan.class)) {
      if (scan.writer() == null && hasMissedCommits(scan, progress)) {
        throw Cause.HISTORY_LOST.refusal(
            "Table %s has fallen too far behind %s, whose next commit has been archived."
                .formatted(table.name(), scan.path()),
            Refusal.refill(List.of(table.name())));
      }
    }
  }

  @Override
  public List<? extends SourceHandle> open(Context job) {
    List<SourceHandle> all = new ArrayList<>();
    job.plan().nodes(HudiScan.class).forEach(scan -> all.add(new Handle(scan, job)));
    job.plan().nodes(Node.Paused.class).forEach(scan -> all.add(new PausedSource.Handle(scan)));
    return all;
  }

  /** The job may be running, so the figure that must be the lower is read first. */
  private static boolean hasMissedCommits(HudiScan scan, ProgressStore progress) {
    TableSpec table = scan.forReading();
    if (table.info().foreign()) {
      return false;
    }
    long oldest = new Timeline(table).oldest().sequence();
    long read = progress.read(scan.source()).position();
    return read != ProgressEntry.IN_SNAPSHOT && read + 1 < oldest;
  }

  /** One table, as the tables of one generation read it. */
  private record Handle(HudiScan scan, Context job, Supplier<TableSpec> known)
      implements SourceHandle {
    Handle(HudiScan scan, Context job) {
      this(scan, job, Suppliers.memoize(scan::forReading));
    }

    @Override
    public List<HudiScan> scans() {
      return List.of(scan);
    }

    /** A table that has had no write has nothing in its files. A replacement comes only by them. */
    @Override
    public void save() {
      Location fed = job.progress().fedNote(id());
      if (scan.writer() == null
          || !TableCreator.isWhole(scan.path())
          || Replacement.isUnderWay(scan.path())) {
        fed.delete();
      } else if (new Timeline(scan.forReading()).latestTime().isEmpty()) {
        Json.writeSynced(fed, 0);
      }
    }

    @Override
    public Map<HudiScan, DataStream<RowData>> stream(
        StreamExecutionEnvironment env, String jobId, boolean onCluster) {
      TableSpec table = scan.forReading();
      if (table.info().foreign()) {
        return Map.of(scan, new ExternalSource(id(), table, job.progress()).changes(env));
      }
      Plan plan = job.plan();
      Predicate<Plan.Table> reads = each -> each.nodes(HudiScan.class).contains(scan);
      Plan.Table reader = plan.tables().stream().filter(reads).findAny().get();
      String name = Plan.inGeneration(jobId, reader.generation());
      var source =
          new HudiSource(
              id(), table, scan.writer() != null, Reliance.on(scan, plan), name, job.progress());
      return Map.of(scan, source.changes(env));
    }

    @Override
    public Optional<End> end() {
      return outside().map(table -> new End(SnapshotReader.position(table), Map.of()));
    }

    @Override
    public Optional<End> recentEnd() {
      return outside().map(table -> new End(SnapshotReader.announced(table), Map.of()));
    }

    /** Verify reads the tables that the job writes by itself. */
    @Override
    public void scan(Copies copies) throws Exception {
      if (outside().isPresent()) {
        copies.begin("Reading " + known.get().info().name());
        SnapshotReader.forEach(known.get(), row -> copies.apply(scan, Rows.bytes(row)));
      }
    }

    /** The table, unless the job writes it. */
    private Optional<TableSpec> outside() {
      return scan.writer() == null ? Optional.of(known.get()) : Optional.empty();
    }
  }
}
