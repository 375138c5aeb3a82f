package io.hudijoin.source.hudi;

import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.read.TableReader;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;

/** Follows some buckets of a table, always moving the one that is furthest behind by one commit. */
final class BucketReader implements SourceReader<RowData, BucketSplit> {
  private static final Executor AFTER_A_PAUSE =
      CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS, Runnable::run);

  private final TableReader table;
  private final SourceReaderContext context;
  private final Map<Integer, BucketSplit> splits = new HashMap<>();
  private final NavigableMap<Long, List<BucketSplit>> atCheckpoint = new TreeMap<>();
  private CloseableIterator<RowData> rows;
  private BucketSplit afterRows;

  BucketReader(TableReader table, SourceReaderContext context) {
    this.table = table;
    this.context = context;
  }

  @Override
  public InputStatus pollNext(ReaderOutput<RowData> output) throws Exception {
    if (rows == null && !advance()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    if (rows.hasNext()) {
      output.collect(rows.next());
    } else {
      close();
      splits.put(afterRows.bucket(), afterRows);
    }
    return InputStatus.MORE_AVAILABLE;
  }

  private boolean advance() throws IOException {
    if (splits.isEmpty()) {
      return false;
    }
    BucketSplit split = Collections.min(splits.values(), BucketSplit.SLOWEST_FIRST);
    Optional<Commit> next =
        split.loaded() ? table.next(split.commit()) : Optional.of(split.commit());
    if (next.isPresent()) {
      rows =
          split.loaded()
              ? table.changes(split.bucket(), next.get())
              : table.snapshot(split.bucket(), next.get());
      afterRows = new BucketSplit(split.bucket(), next.get(), true);
    }
    return next.isPresent();
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return CompletableFuture.runAsync(() -> {}, AFTER_A_PAUSE);
  }

  @Override
  public List<BucketSplit> snapshotState(long checkpoint) {
    atCheckpoint.put(checkpoint, List.copyOf(splits.values()));
    return atCheckpoint.get(checkpoint);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (atCheckpoint.containsKey(checkpoint)) {
      context.sendSourceEventToCoordinator(
          new BucketEnumerator.Checkpointed(checkpoint, atCheckpoint.get(checkpoint)));
    }
    atCheckpoint.headMap(checkpoint, true).clear();
  }

  @Override
  public void addSplits(List<BucketSplit> added) {
    added.forEach(split -> splits.put(split.bucket(), split));
  }

  @Override
  public void close() throws Exception {
    if (rows != null) {
      rows.close();
      rows = null;
    }
  }

  @Override
  public void start() {}

  @Override
  public void notifyNoMoreSplits() {}
}
