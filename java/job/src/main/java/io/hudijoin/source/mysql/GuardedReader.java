package io.hudijoin.source.mysql;

import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.Effort;
import io.hudijoin.source.ForwardingReader;
import io.hudijoin.source.mysql.binlog.BinlogSplits;
import io.hudijoin.source.mysql.binlog.Handover;
import io.hudijoin.source.mysql.server.ServerErrors;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlBinlogSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.utils.RecordUtils;
import org.apache.flink.core.io.InputStatus;

/**
 * Flink CDC's reader, except that its splits are fitted to what the job reads now, and that no
 * checkpoint falls inside a snapshot chunk or a transaction. So a resume reads no row twice. It
 * rests between chunks to keep to a rate, and in the binlog for a {@link BinlogMerge}.
 */
final class GuardedReader extends ForwardingReader<Captured, MySqlSplit> {
  private static final int CHECKPOINTS_TO_WAIT = 4;
  private static final long REST_MILLIS = 20;
  private static final int POLLS_PER_LOOK = 64;

  private final GuardedSource source;
  private final SourceReaderContext context;
  private final Selection selection;
  private final ChunkWatch watch = new ChunkWatch();
  private long notedAt = System.nanoTime();
  private Handover.Offer offered;
  private int checkpointsToWait;
  private long restsUntil = System.nanoTime();

  GuardedReader(
      SourceReader<Captured, MySqlSplit> reader,
      GuardedSource source,
      SourceReaderContext context) {
    super(reader);
    this.source = source;
    this.context = context;
    selection = new Selection(source.spec());
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Captured> output) throws Exception {
    try {
      return poll(output);
    } catch (RuntimeException e) {
      throw reported(e);
    }
  }

  private InputStatus poll(ReaderOutput<Captured> output) throws Exception {
    if (rests()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    watch.output = output;
    try {
      watch.gate.resume(output::collect);
      notedAt = System.nanoTime();
      InputStatus status = reader.pollNext(watch);
      for (int polls = 1; watch.inChunk || watch.gate.isInTransaction(); polls++) {
        if (status == InputStatus.NOTHING_AVAILABLE || polls % POLLS_PER_LOOK == 0) {
          noteEffort();
        }
        reader.isAvailable().get();
        status = reader.pollNext(watch);
      }
      if (watch.rows > 0 && source.rate() != null) {
        long nanos = TimeUnit.SECONDS.toNanos(watch.rows * source.readers()) / source.rate();
        restsUntil = Math.max(restsUntil, watch.begunAt) + nanos;
      }
      watch.rows = 0;
      return watch.gate.hasWaiting() ? InputStatus.MORE_AVAILABLE : status;
    } catch (RuntimeException e) {
      // What is about no table in particular is about all that come through this binlog.
      Optional<Refusal> general =
          Failures.find(e, Refusal.class).filter(it -> it.tables().isEmpty());
      throw general.isPresent()
          ? general.get().about(source.spec().names())
          : ServerErrors.explain(e, watch.unread.values());
    }
  }

  private RuntimeException reported(RuntimeException failure) {
    Failures.lasting(failure)
        .map(GuardedEnumerator.Refused::new)
        .ifPresent(context::sendSourceEventToCoordinator);
    return failure;
  }

  /** While a long transaction holds the checkpoint up, nothing else shows that the job moves. */
  private void noteEffort() {
    if (watch.heard && System.nanoTime() - notedAt > TimeUnit.SECONDS.toNanos(1)) {
      Effort.note(source.handover().store());
      notedAt = System.nanoTime();
      watch.heard = false;
    }
  }

  private boolean rests() {
    return checkpointsToWait > 0 || source.rate() != null && System.nanoTime() - restsUntil < 0;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return rests()
        ? new CompletableFuture<Void>().completeOnTimeout(null, REST_MILLIS, TimeUnit.MILLISECONDS)
        : watch.gate.hasWaiting() ? CompletableFuture.completedFuture(null) : reader.isAvailable();
  }

  @Override
  public void addSplits(List<MySqlSplit> splits) {
    try {
      reader.addSplits(splits.stream().map(this::fitted).toList());
    } catch (RuntimeException e) {
      throw reported(e);
    }
  }

  private MySqlSplit fitted(MySqlSplit split) {
    if (split.isBinlogSplit()) {
      MySqlBinlogSplit renewed =
          new BinlogSplits(selection).renewed(split.asBinlogSplit(), source.handover());
      source.requireAvailable(renewed.getStartingOffset());
      return renewed;
    }
    MySqlSnapshotSplit chunk = split.asSnapshotSplit();
    if (!chunk.isSnapshotReadFinished()) {
      TableName table = selection.canonical(DebeziumTableStub.name(chunk.getTableId()));
      watch.unread.put(chunk.splitId(), table);
    }
    return chunk;
  }

  @Override
  public List<MySqlSplit> snapshotState(long checkpoint) {
    List<MySqlSplit> splits =
        reader.snapshotState(checkpoint).stream().map(this::beforeWaitingRows).toList();
    splits.stream()
        .filter(MySqlSplit::isBinlogSplit)
        .forEach(split -> note(checkpoint, split.asBinlogSplit()));
    return splits;
  }

  private MySqlSplit beforeWaitingRows(MySqlSplit split) {
    return watch
        .gate
        .waitingFrom()
        .filter(any -> split.isBinlogSplit())
        .<MySqlSplit>map(
            offset -> BinlogSplits.at(RecordUtils.getBinlogPosition(offset), split.asBinlogSplit()))
        .orElse(split);
  }

  private void note(long checkpoint, MySqlBinlogSplit split) {
    source.post(split.getStartingOffset());
    source.stand(checkpoint, split.getStartingOffset());
    if (source.apart()) {
      offered = source.handover().offer(split, offered);
      checkpointsToWait =
          source.handover().isAskedToWait()
              ? CHECKPOINTS_TO_WAIT
              : Math.max(0, checkpointsToWait - 1);
    }
  }

  /** The reader takes an output as it starts on a split, and gives it back when that is done. */
  private static final class ChunkWatch implements ReaderOutput<Captured> {
    private final TransactionGate gate = new TransactionGate(System::nanoTime);
    private ReaderOutput<Captured> output;

    /** Whether the binlog has given a record since this was last cleared. */
    private boolean heard;

    private boolean inChunk;
    private long begunAt;
    private long rows;

    /** The table of each chunk that is still to be read to its end. */
    private final Map<String, TableName> unread = new HashMap<>();

    @Override
    public SourceOutput<Captured> createOutputForSplit(String split) {
      inChunk = !MySqlBinlogSplitAssigner.BINLOG_SPLIT_ID.equals(split);
      begunAt = System.nanoTime();
      return this;
    }

    @Override
    public void releaseOutputForSplit(String split) {
      inChunk = false;
      unread.remove(split);
    }

    @Override
    public void collect(Captured record) {
      if (inChunk) {
        rows += record.rows();
        output.collect(record);
      } else {
        heard = true;
        gate.accept(record);
      }
    }

    @Override
    public void collect(Captured record, long unusedTimestamp) {
      collect(record);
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
