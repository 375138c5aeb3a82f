package io.hudijoin.status;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Tables;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.CatchUp.Stage;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.UnseenRowDeleter;
import io.hudijoin.source.kafka.Topics;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import io.hudijoin.storage.Location;
import io.hudijoin.topology.Coverage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells a {@link Lag} the shape of a plan, and where the plan's sources end. */
public final class Pace {
  private final Plan plan;
  private final ProgressStore board;
  private final Lag lag;

  /** If rows retire: the lag once more, counted in checkpoints, for {@link Coverage}. */
  private final Optional<Lag> coverage;

  private final Topics topics;
  private final List<String> sweeps;
  private final Map<String, TableSpec> othersTables = new HashMap<>();
  private final Map<String, String> partNames = new HashMap<>();
  private long completed;
  private boolean closed;

  public Pace(JobRecord record) {
    plan = record.plan();
    board = record.board();
    sweeps = record.refills().keySet().stream().map(UnseenRowDeleter::id).toList();
    plan.nodes(HudiScan.class).stream()
        .filter(scan -> scan.writer() == null)
        .forEach(scan -> othersTables.put(scan.source(), Tables.forReading(scan)));
    topics = record.topics();
    plan.servers()
        .forEach(
            (source, server) ->
                partNames.put(
                    source, "the source of MySQL at " + server.host() + ":" + server.port()));
    plan.nodes(Node.KafkaScan.class)
        .forEach(
            scan -> partNames.put(scan.source(), "the source of topic " + scan.topic().topic()));
    List<Stage> stages = Goals.stages(record);
    lag = new Lag(board, stages, List.copyOf(partNames.keySet()));
    coverage =
        plan.job().writes().stream().anyMatch(write -> write.input().retires())
            ? Optional.of(new Lag(board, stages, List.of(), Coverage::id))
            : Optional.empty();
    for (Plan.Table table : plan.tables()) {
      partNames.put(ProgressStore.table(table.name()), "the commit of table " + table.name());
      partNames.put(Stillness.COMPACTION + table.name(), "the compaction of table " + table.name());
    }
    new Location(board.still().folder()).delete();
  }

  /**
   * Notes where the sources ended at a time. A server that did not answer is left out.
   *
   * @param binlogs asked for after the last call had returned
   */
  public void observe(long millis, List<BinlogPosition.End> binlogs) {
    long before = completed;
    Map<String, Long> positions = Goals.positions(plan, binlogs);
    othersTables.forEach((source, table) -> positions.put(source, SnapshotReader.announced(table)));
    sweeps.forEach(sweep -> positions.put(sweep, 0L));
    positions.forEach(
        (source, end) -> {
          lag.observe(source, end, millis);
          coverage.ifPresent(each -> each.observe(source, end, before));
        });
    topics
        .endsOfThoseThatAnswer()
        .forEach(
            (source, ends) -> {
              lag.observe(source, ends, millis);
              coverage.ifPresent(each -> each.observe(source, ends, before));
            });
    if (coverage.isPresent()) {
      coverage.get().read(millis);
      completed = board.read(ProgressStore.table(plan.tables().get(0).name())).checkpoint();
    }
    save();
  }

  /** Its part is named as the job's author knows it. */
  public Lag.Reading read() {
    Lag.Reading now = lag.read(System.currentTimeMillis());
    String part = partNames.getOrDefault(now.stillPart(), now.stillPart());
    return new Lag.Reading(now.idle(), now.movedAt(), part, now.tasksMovedAt(), now.tables());
  }

  /** From now on it leaves the record alone, though an observation may be under way. */
  public synchronized void close() {
    closed = true;
  }

  private synchronized void save() {
    if (!closed) {
      lag.save();
      coverage.ifPresent(Lag::save);
    }
  }
}
