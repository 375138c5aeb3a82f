package io.hudijoin.source.mysql;

import io.debezium.relational.TableId;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.ForwardingReader;
import io.hudijoin.source.mysql.binlog.BinlogSplits;
import io.hudijoin.source.mysql.server.ServerErrors;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlBinlogSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.InputStatus;

/**
 * Flink CDC's reader, except that its splits are fitted to what the job reads now, and that no
 * checkpoint falls inside a snapshot chunk. So a resume reads no row twice.
 */
final class GuardedReader extends ForwardingReader<Captured, MySqlSplit> {
  private final GuardedSource source;
  private final Selection selection;
  private final ChunkWatch<Captured> watch = new ChunkWatch<>();

  GuardedReader(SourceReader<Captured, MySqlSplit> reader, GuardedSource source) {
    super(reader);
    this.source = source;
    selection = new Selection(source.spec());
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Captured> output) throws Exception {
    watch.output = output;
    try {
      InputStatus status = reader.pollNext(watch);
      while (watch.inChunk) {
        reader.isAvailable().get();
        status = reader.pollNext(watch);
      }
      return status;
    } catch (RuntimeException e) {
      // What is about no table in particular is about all that come through this binlog.
      Optional<Refusal> general =
          Failures.find(e, Refusal.class).filter(it -> it.tables().isEmpty());
      throw general.isPresent()
          ? general.get().about(source.spec().names())
          : ServerErrors.explain(e, watch.unread.values());
    }
  }

  @Override
  public void addSplits(List<MySqlSplit> splits) {
    reader.addSplits(splits.stream().map(this::fitted).toList());
  }

  private MySqlSplit fitted(MySqlSplit split) {
    if (split.isBinlogSplit()) {
      source.requireAvailable(split.asBinlogSplit().getStartingOffset());
      return new BinlogSplits(selection).renewed(split.asBinlogSplit());
    }
    MySqlSnapshotSplit chunk = split.asSnapshotSplit();
    TableId id = chunk.getTableId();
    TableName table = selection.canonical(DebeziumTableStub.name(id));
    if (!chunk.isSnapshotReadFinished()) {
      watch.unread.put(chunk.splitId(), table);
    }
    return selection.captures(table)
        ? new MySqlSnapshotSplit(
            id,
            chunk.splitId(),
            chunk.getSplitKeyType(),
            chunk.getSplitStart(),
            chunk.getSplitEnd(),
            chunk.getHighWatermark(),
            Map.of(id, DebeziumTableStub.forSnapshot(id, selection)))
        : chunk;
  }

  @Override
  public List<MySqlSplit> snapshotState(long checkpoint) {
    List<MySqlSplit> splits = reader.snapshotState(checkpoint);
    splits.stream()
        .filter(MySqlSplit::isBinlogSplit)
        .forEach(split -> source.post(split.asBinlogSplit().getStartingOffset()));
    return splits;
  }

  /** The reader takes an output as it starts on a split, and gives it back when that is done. */
  private static final class ChunkWatch<T> implements ReaderOutput<T> {
    private ReaderOutput<T> output;
    private boolean inChunk;

    /** The table of each chunk that is still to be read to its end. */
    private final Map<String, TableName> unread = new HashMap<>();

    @Override
    public SourceOutput<T> createOutputForSplit(String split) {
      inChunk = !MySqlBinlogSplitAssigner.BINLOG_SPLIT_ID.equals(split);
      return output;
    }

    @Override
    public void releaseOutputForSplit(String split) {
      inChunk = false;
      unread.remove(split);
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
