package io.hudijoin.sink.hudi;

import io.hudijoin.cut.Doubt;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.read.TableReader;
import io.hudijoin.hudi.rows.KeptRows;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the rows of a table that a refill has not written again. Those were deleted at the source
 * after the table's former stream had ended, so no change tells of them.
 *
 * <p>Once the new stream is loaded, each task sweeps its own buckets in turn. A bucket is read as
 * of the last commit, and a row there is deleted if it is older than the refill and its key has not
 * passed the task since. So keys are kept only until a commit holds them. It saves nothing, since
 * sweeping twice is harmless.
 *
 * <p>Where deleted rows stay, it sends the old rows whole to the {@link SoftDeleter}, which knows
 * the keys that the refill has had. A replacement needs that too, and also the rows that were
 * deleted before.
 */
final class UnseenRowDeleter extends OneInputOperator<BucketedChange, BucketedChange> {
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

  private final Refill refill;
  private final TableSpec table;
  private transient Phase phase;
  private transient long awaited;
  private transient int bucket;
  private transient CloseableIterator<Optional<RowData>> deletes;

  /**
   * Of the buckets that are still to be swept: each key, with the last barrier before it passed.
   */
  private transient Map<String, Long> passed;

  private transient Set<String> held;
  private transient long barrier;

  /** The table that is swept. Unlike {@link #table}, it is the one that readers see. */
  private transient TableInfo old;

  UnseenRowDeleter(Refill refill) {
    this.refill = refill;
    table = refill.table();
  }

  @Override
  public void open() {
    phase = refill.isSwept() ? Phase.DONE : Phase.LOADING;
    bucket = task().getIndexOfThisSubtask() - task().getNumberOfParallelSubtasks();
    deletes = CloseableIterator.empty();
    own(() -> deletes.close());
  }

  @Override
  protected void process(BucketedChange change) {
    if (passed != null && (refill.replaces() || change.place().bucket() >= bucket)) {
      passed.put(change.place().recordKey(), barrier);
    }
    emit(change);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    barrier = checkpoint;
    if (phase == Phase.LOADING && refill.loaded().poll()) {
      phase = Phase.COMMITTING;
      awaited = checkpoint;
      passed = new HashMap<>();
    } else if (phase == Phase.COMMITTING && committed() >= awaited) {
      LOG.info("Table {} deletes the rows that its refill has not written", table.name());
      phase = Phase.SWEEPING;
      old = refill.replaces() ? TableInfo.find(table.path()).orElseThrow() : table.info();
      later(PAUSE_MILLIS, this::sweep);
    } else if (phase == Phase.SWEPT) {
      phase = Phase.SAVING;
      awaited = checkpoint;
    }
    if (phase != Phase.SAVING && phase != Phase.DONE) {
      String part = Refill.id(table.name());
      refill.store().cuts().doubt(checkpoint, part, task().getIndexOfThisSubtask(), Doubt.LOAD);
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    if (phase == Phase.SAVING && checkpoint >= awaited) {
      phase = Phase.DONE;
      refill.swept(
          task().getIndexOfThisSubtask(), task().getNumberOfParallelSubtasks(), checkpoint);
    }
  }

  private long committed() {
    return refill.store().read(ProgressStore.table(table.name())).checkpoint();
  }

  /** A slice at a time, so that changes and barriers pass. */
  private void sweep() throws Exception {
    RecordKeys keys = new RecordKeys(table.info());
    KeyOf key = new KeyOf(table.info().schema());
    Schema schema = table.info().schema();
    boolean soft = table.info().softDelete() != null;
    KeptRows kept = soft ? new KeptRows(old, schema) : null;
    for (int rows = 0; rows < ROWS_PER_SLICE && deletes.hasNext(); rows++) {
      RowData found = deletes.next().orElse(null);
      boolean marked = soft && found != null && kept.isMarked(found);
      if (found == null || marked && !refill.replaces()) {
        continue;
      }
      RowData row = soft ? kept.convert(found) : found;
      RecordKeys.Place place = keys.place(row);
      boolean hasPassed = passed.containsKey(place.recordKey());
      boolean isHeld = !held.isEmpty() && held.contains(key.hex(row));
      if (soft) {
        row.setRowKind(isHeld && !hasPassed && !marked ? RowKind.INSERT : RowKind.DELETE);
        emit(new BucketedChange(place, Partitions.NONE, Rows.bytes(row), true));
      } else if (!isHeld && !hasPassed) {
        emit(new BucketedChange(place, Rows.bytes(row)));
      }
    }
    if (!deletes.hasNext()) {
      deletes.close();
      deletes = CloseableIterator.empty();
      bucket += task().getNumberOfParallelSubtasks();
      long committed = committed();
      held = refill.heldKeys();
      passed.values().removeIf(after -> after < committed);
      Commit newest = new Timeline(table).last();
      // With an obstacle, the table has had no deleted rows, or the job would have been refused.
      if (bucket >= old.buckets()
          || newest.equals(Commit.NONE)
          || KeptRows.obstacle(old.schema(), schema).isPresent()) {
        phase = Phase.SWEPT;
        passed = null;
        return;
      }
      TableReader reader = new TableReader(TableSpec.forReading(table.path(), old.stored()));
      deletes = reader.unwrittenSince(refill.since(), bucket, newest, soft);
    }
    later(PAUSE_MILLIS, this::sweep);
  }
}
