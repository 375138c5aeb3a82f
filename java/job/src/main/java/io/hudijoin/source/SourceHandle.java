package io.hudijoin.source;

import io.hudijoin.error.Findings;
import io.hudijoin.plan.Node.Scan;
import io.hudijoin.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/**
 * One source of a plan, seen from outside Flink: a MySQL server, a topic or a Hudi table. It
 * connects when it first has to. A run calls {@link #settle}, {@link #save}, {@link #stream}, and
 * in the end {@link #stopped}.
 */
public interface SourceHandle extends AutoCloseable {
  /** What a source must reach. That of a topic is an offset for each partition, and position 0. */
  record End(long position, Map<Integer, Long> offsets) {}

  /**
   * How a run relates to the saved state.
   *
   * @param resumes by its id, whether a source goes on from its saved position
   * @param retries there is no saved state, and no rebuild was asked for. An earlier run may have
   *     been cut off before its first checkpoint
   * @param forerunner for a source that refills tables, the one that they have read so far
   */
  record Resumption(
      Predicate<String> resumes, boolean retries, Function<String, Optional<String>> forerunner) {}

  /** For status: a table whose first snapshot is read. */
  record Snapshot(String name, boolean inSnapshot, long snapshotRows, long estimatedRows) {}

  /** For status: what has become of a source's records. */
  record Records(String name, long records, long rejected, long skipped, long late) {}

  /** The uid of its Flink source, under which that also posts its progress. */
  default String id() {
    return scans().get(0).source();
  }

  List<? extends Scan> scans();

  /** Its name in a message, if it can stand still while checkpoints go on. */
  default Optional<String> label() {
    return Optional.empty();
  }

  /** Notes all that would keep it from running. It changes nothing. */
  default void check(Resumption run, Findings findings) {}

  /** Decides where a run starts, or refuses. It changes nothing. */
  default void settle(Resumption run) {}

  /** Writes what was settled to the job's record, which the caller has locked. */
  default void save() {}

  /** The upserts and deletes of each scan. {@code jobId} is that of the job's record. */
  Map<? extends Scan, DataStream<RowData>> stream(
      StreamExecutionEnvironment env, String jobId, boolean onCluster);

  /** All that is there now lies before it. Empty if the job itself feeds this source. */
  Optional<End> end();

  /** The same for measuring lag, which asks every second. It may be a moment old, or none. */
  default Optional<End> recentEnd() {
    return end();
  }

  /** Where a refill has read all that its tables held, if leaving a snapshot does not tell. */
  default Optional<End> loadedAt() {
    return Optional.empty();
  }

  default List<Snapshot> snapshots() {
    return List.of();
  }

  default Optional<Records> records() {
    return Optional.empty();
  }

  /** Reads its rows for verify, apart from the running job. */
  void scan(Copies copies) throws Exception;

  /** Hears that verify is about to feed rows of its scans into a table. */
  default void repairing(Plan.Table table) {}

  /** Notes where a run has ended. */
  default void stopped() {}

  @Override
  default void close() {}
}
