package io.hudijoin.source.hudi;

import io.hudijoin.hudi.read.ExternalReader;
import io.hudijoin.progress.ProgressEntry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;

/** Moves from one view of a table to the next. A row's timestamp is the position of its view. */
final class ExternalSourceReader implements SourceReader<RowData, ExternalSplit> {
  /** Each look lists the timeline. */
  private static final Executor AFTER_A_PAUSE =
      CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS, Runnable::run);

  private final ExternalReader table;
  private final Consumer<ProgressEntry> publish;
  private final NavigableMap<Long, Long> atCheckpoint = new TreeMap<>();
  private ExternalSplit split;
  private CloseableIterator<RowData> rows;

  ExternalSourceReader(ExternalReader table, Consumer<ProgressEntry> publish) {
    this.table = table;
    this.publish = publish;
  }

  @Override
  public InputStatus pollNext(ReaderOutput<RowData> output) throws Exception {
    if (rows == null && !advance()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    if (rows.hasNext()) {
      output.collect(rows.next(), split.reading().position());
    } else {
      close();
      split = new ExternalSplit(split.reading(), null);
    }
    return InputStatus.MORE_AVAILABLE;
  }

  private boolean advance() throws IOException {
    if (split != null && split.reading() == null) {
      split = new ExternalSplit(split.read(), table.after(split.read()).orElse(null));
    }
    if (split != null && split.reading() != null) {
      rows = table.changes(split.read(), split.reading());
    }
    return rows != null;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return CompletableFuture.runAsync(() -> {}, AFTER_A_PAUSE);
  }

  @Override
  public List<ExternalSplit> snapshotState(long checkpoint) {
    if (split == null) {
      return List.of();
    }
    atCheckpoint.put(checkpoint, split.read().position());
    return List.of(split);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (atCheckpoint.containsKey(checkpoint)) {
      publish.accept(new ProgressEntry(checkpoint, atCheckpoint.get(checkpoint), Map.of()));
    }
    atCheckpoint.headMap(checkpoint, true).clear();
  }

  @Override
  public void addSplits(List<ExternalSplit> added) {
    split = added.get(0);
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
