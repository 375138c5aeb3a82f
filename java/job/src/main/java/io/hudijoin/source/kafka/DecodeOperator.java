package io.hudijoin.source.kafka;

import io.hudijoin.codec.CodecType;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.plan.Node;
import io.hudijoin.progress.CounterUpdate;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.source.kafka.format.BadRecord;
import io.hudijoin.source.kafka.gaps.SkipGuard;
import io.hudijoin.source.kafka.versions.Decoder;
import io.hudijoin.source.kafka.versions.PartitionHistory;
import io.hudijoin.source.kafka.versions.Version;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/** Sends versions and rejects to side outputs. The main output is progress. */
public final class DecodeOperator extends OneInputOperator<Received, CounterUpdate> {
  static final OutputTag<Version> VERSIONS =
      new OutputTag<>("versions", new CodecType<>(Version.Format.class));
  public static final OutputTag<RowData> REJECTS =
      new OutputTag<>("rejects", Node.Rejects.COLUMNS.rowType());

  // The names of a topic's counts, which are stored.
  public static final String RECORDS = "records";
  public static final String REJECTED = "rejected";
  public static final String SKIPPED = "skipped";
  public static final String LATE = "late";

  private final Node.KafkaScan scan;
  private final SkipGuard skips;
  private final Map<Integer, Long> offsets = new HashMap<>();
  private final Map<String, Long> counts = new HashMap<>();
  private transient Decoder decoder;
  private transient Rejects rejects;
  private transient ListState<PartitionHistory> histories;

  DecodeOperator(Node.KafkaScan scan, SkipGuard skips) {
    this.scan = scan;
    this.skips = skips;
  }

  /** Any task may be dealt any partition, so each takes the newest history of them all. */
  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    decoder = new Decoder(scan);
    var type = new CodecType<>(PartitionHistory.Format.class);
    OperatorStateStore states = context.getOperatorStateStore();
    histories = states.getUnionListState(new ListStateDescriptor<>("histories", type));
    for (PartitionHistory saved : histories.get()) {
      decoder.histories.merge(
          saved.partition, saved, (one, other) -> one.offset > other.offset ? one : other);
    }

    skips.open(decoder.histories);
    rejects = new Rejects(scan);
  }

  @Override
  protected void process(Received record) {
    skips.reach(record);
    offsets.put(record.partition(), record.offset() + 1);
    counts.merge(RECORDS, 1L, Long::sum);
    List<Version> versions;
    try {
      versions = decoder.decode(record);
    } catch (BadRecord bad) {
      RowData row = rejects.admit(rejects.row(record, bad.getMessage()));
      emit(REJECTS, row);
      counts.merge(REJECTED, 1L, Long::sum);
      return;
    }
    if (versions.isEmpty()) {
      counts.merge(SKIPPED, 1L, Long::sum);
    }
    versions.forEach(version -> emit(VERSIONS, version));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
    skips.requireNoDeleteLost();
    counts.putAll(ProgressEntry.marks(offsets));
    emit(new CounterUpdate(0, Map.copyOf(counts)));
    counts.clear();
    offsets.clear();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    histories.update(decoder.histories.values().stream().map(PartitionHistory::copy).toList());
  }
}
