package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.read.TableReader;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Rows;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the rows of a table that a refill has not written again. Those were deleted at the source
 * after the table's former stream had ended, so no change tells of them.
 *
 * <p>Once the new stream is loaded, this one task notes a checkpoint and every key that passes it
 * from then on. When the table holds that checkpoint, a row that is older than the refill and not
 * among those keys is deleted. It saves nothing, since sweeping twice is harmless.
 */
public final class UnseenRowDeleter extends OneInputOperator<BucketedChange, BucketedChange> {
  private static final Logger LOG = LoggerFactory.getLogger(UnseenRowDeleter.class);
  private static final int ROWS_PER_SLICE = 5000;
  private static final long PAUSE_MILLIS = 2;

  private enum Phase {
    LOADING,
    COMMITTING,
    SWEEPING,
    SWEPT,
    SAVING,
    DONE
  }

  private final TableSpec table;
  private final String since;
  private final CatchUp loaded;
  private final ProgressStore store;
  private transient Phase phase;
  private transient long awaited;
  private transient Set<String> passed;
  private transient int nextBucket;
  private transient CloseableIterator<Optional<RowData>> deletes;

  /**
   * Makes the operator for one refill.
   *
   * @param since the latest time on the table's timeline before the refill
   */
  public UnseenRowDeleter(TableSpec table, String since, CatchUp loaded, ProgressStore store) {
    this.table = table;
    this.since = since;
    this.loaded = loaded;
    this.store = store;
  }

  /** The id under which it posts position 0, with the checkpoint that holds its last delete. */
  public static String id(String table) {
    return "sweep:" + table;
  }

  public static boolean isDone(ProgressStore store, String table) {
    return !store.read(id(table)).equals(ProgressEntry.NONE);
  }

  @Override
  public void open() {
    phase = isDone(store, table.name()) ? Phase.DONE : Phase.LOADING;
    deletes = CloseableIterator.empty();
    own(() -> deletes.close());
  }

  @Override
  protected void process(BucketedChange change) {
    if (passed != null) {
      passed.add(change.place().recordKey());
    }
    emit(change);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (phase == Phase.LOADING && loaded.poll()) {
      phase = Phase.COMMITTING;
      awaited = checkpoint;
      passed = new HashSet<>();
    } else if (phase == Phase.COMMITTING
        && store.read(ProgressStore.table(table.name())).checkpoint() >= awaited) {
      LOG.info("Table {} deletes the rows that its refill has not written", table.name());
      phase = Phase.SWEEPING;
      later(PAUSE_MILLIS, this::sweep);
    } else if (phase == Phase.SWEPT) {
      phase = Phase.SAVING;
      awaited = checkpoint;
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    if (phase == Phase.SAVING && checkpoint >= awaited) {
      phase = Phase.DONE;
      store.post(id(table.name()), new ProgressEntry(checkpoint, 0, Map.of()));
    }
  }

  /** A slice at a time, so that changes and barriers pass. */
  private void sweep() throws Exception {
    RecordKeys keys = new RecordKeys(table.info());
    for (int rows = 0; rows < ROWS_PER_SLICE && deletes.hasNext(); rows++) {
      deletes
          .next()
          .map(delete -> new BucketedChange(keys.place(delete), Rows.bytes(delete)))
          .filter(delete -> !passed.contains(delete.place().recordKey()))
          .ifPresent(this::emit);
    }
    if (!deletes.hasNext()) {
      deletes.close();
      deletes = CloseableIterator.empty();
      Commit newest = new Timeline(table).last();
      if (nextBucket == table.info().buckets() || newest.equals(Commit.NONE)) {
        phase = Phase.SWEPT;
        passed = null;
        return;
      }
      deletes = new TableReader(table).unwrittenSince(since, nextBucket++, newest);
    }
    later(PAUSE_MILLIS, this::sweep);
  }
}
