package io.hudijoin.source.hudi;

import io.hudijoin.progress.RowMeter;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;

/**
 * Moves splits on in steps, such as one commit of one bucket. A step that was half read at a
 * checkpoint is read again whole.
 */
abstract class StepReader<S extends SourceSplit> implements SourceReader<RowData, S> {
  /**
   * Some changes, and where they leave their split.
   *
   * @param timestamp that of each row, or null for none
   */
  record Step<S>(CloseableIterator<RowData> rows, Long timestamp, S after) {}

  private final Executor afterAPause;
  private final RowMeter meter;
  private final Map<String, S> splits = new HashMap<>();
  private final NavigableMap<Long, List<S>> atCheckpoint = new TreeMap<>();
  private Step<S> step;

  /**
   * @param pauseMillis between two looks at a table that has nothing new
   * @param meter null for a source that gives no rows
   */
  StepReader(long pauseMillis, RowMeter meter) {
    this.meter = meter;
    afterAPause =
        CompletableFuture.delayedExecutor(pauseMillis, TimeUnit.MILLISECONDS, Runnable::run);
  }

  /** Null if there is nothing new. It is given at least one split. */
  abstract Step<S> next(Collection<S> splits) throws IOException;

  /** Hears the splits as a completed checkpoint holds them. */
  abstract void checkpointed(long checkpoint, List<S> splits);

  @Override
  public InputStatus pollNext(ReaderOutput<RowData> output) throws Exception {
    if (step == null && !splits.isEmpty()) {
      step = next(splits.values());
    }
    if (step == null) {
      return InputStatus.NOTHING_AVAILABLE;
    } else if (!step.rows.hasNext()) {
      addSplits(List.of(step.after));
      close();
      return InputStatus.MORE_AVAILABLE;
    }
    meter.count();
    if (step.timestamp == null) {
      output.collect(step.rows.next());
    } else {
      output.collect(step.rows.next(), step.timestamp);
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return CompletableFuture.runAsync(() -> {}, afterAPause);
  }

  @Override
  public List<S> snapshotState(long checkpoint) {
    atCheckpoint.put(checkpoint, List.copyOf(splits.values()));
    return atCheckpoint.get(checkpoint);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (atCheckpoint.containsKey(checkpoint)) {
      checkpointed(checkpoint, atCheckpoint.get(checkpoint));
    }
    atCheckpoint.headMap(checkpoint, true).clear();
  }

  /** Each takes the place of an earlier one with its id. */
  @Override
  public void addSplits(List<S> added) {
    added.forEach(split -> splits.put(split.splitId(), split));
  }

  @Override
  public void close() throws Exception {
    if (step != null) {
      step.rows.close();
      step = null;
    }
  }

  @Override
  public void start() {}

  @Override
  public void notifyNoMoreSplits() {}
}
