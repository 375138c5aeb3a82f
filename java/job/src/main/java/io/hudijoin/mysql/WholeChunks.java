package io.hudijoin.mysql;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlBinlogSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Flink CDC's source, except that no checkpoint falls inside a snapshot chunk.
 *
 * <p>With the backfill skipped, Flink CDC puts a chunk out in batches, and replays the binlog from
 * the earliest chunk that <em>finished</em>. If a checkpoint held half of the first chunk, a row of
 * that half that is deleted while the job is down would be in neither the second reading nor the
 * replay, and would stay for good.
 */
final class WholeChunks<T> implements Source<T, MySqlSplit, PendingSplitsState> {
  private static final long serialVersionUID = 1L;

  private final MySqlSource<T> source;

  WholeChunks(MySqlSource<T> source) {
    this.source = source;
  }

  @Override
  public SourceReader<T, MySqlSplit> createReader(SourceReaderContext context) throws Exception {
    return new Reader<>(source.createReader(context));
  }

  @Override
  public Boundedness getBoundedness() {
    return source.getBoundedness();
  }

  @Override
  public SplitEnumerator<MySqlSplit, PendingSplitsState> createEnumerator(
      SplitEnumeratorContext<MySqlSplit> context) {
    return source.createEnumerator(context);
  }

  @Override
  public SplitEnumerator<MySqlSplit, PendingSplitsState> restoreEnumerator(
      SplitEnumeratorContext<MySqlSplit> context, PendingSplitsState state) {
    return source.restoreEnumerator(context, state);
  }

  @Override
  public SimpleVersionedSerializer<MySqlSplit> getSplitSerializer() {
    return source.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<PendingSplitsState> getEnumeratorCheckpointSerializer() {
    return source.getEnumeratorCheckpointSerializer();
  }

  private static final class Reader<T> implements SourceReader<T, MySqlSplit> {
    private final SourceReader<T, MySqlSplit> reader;
    private final ChunkWatch<T> watch = new ChunkWatch<>();

    Reader(SourceReader<T, MySqlSplit> reader) {
      this.reader = reader;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
      watch.output = output;
      InputStatus status = reader.pollNext(watch);
      while (watch.inChunk) {
        reader.isAvailable().get();
        status = reader.pollNext(watch);
      }
      return status;
    }

    @Override
    public void start() {
      reader.start();
    }

    @Override
    public List<MySqlSplit> snapshotState(long checkpoint) {
      return reader.snapshotState(checkpoint);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return reader.isAvailable();
    }

    @Override
    public void addSplits(List<MySqlSplit> splits) {
      reader.addSplits(splits);
    }

    @Override
    public void notifyNoMoreSplits() {
      reader.notifyNoMoreSplits();
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
      reader.handleSourceEvents(event);
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
      reader.notifyCheckpointComplete(checkpoint);
    }

    @Override
    public void close() throws Exception {
      reader.close();
    }
  }

  /** The reader takes an output as it starts on a split, and gives it back when that is done. */
  private static final class ChunkWatch<T> implements ReaderOutput<T> {
    private ReaderOutput<T> output;
    private boolean inChunk;

    @Override
    public SourceOutput<T> createOutputForSplit(String split) {
      inChunk = !MySqlBinlogSplitAssigner.BINLOG_SPLIT_ID.equals(split);
      return output;
    }

    @Override
    public void releaseOutputForSplit(String split) {
      inChunk = false;
    }

    @Override
    public void collect(T record) {
      output.collect(record);
    }

    @Override
    public void collect(T record, long timestamp) {
      output.collect(record, timestamp);
    }

    @Override
    public void emitWatermark(Watermark watermark) {
      output.emitWatermark(watermark);
    }

    @Override
    public void markActive() {
      output.markActive();
    }

    @Override
    public void markIdle() {
      output.markIdle();
    }
  }
}
