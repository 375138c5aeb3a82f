package io.hudijoin.progress;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Adds up the tallies of parallel tasks, and posts the sum as of each completed checkpoint. Tasks
 * send a tally ahead of each barrier, so the sum is exact through restores and rescaling.
 */
public final class Reporter extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<CounterUpdate, Void> {
  private static final long serialVersionUID = 1L;

  private final ProgressStore board;
  private final String id;
  private final boolean ofJoin;
  private final List<String> gauges;
  private transient ListState<CounterUpdate> saved;
  private transient NavigableMap<Long, CounterUpdate> atCheckpoint;
  private transient volatile CounterUpdate sum;
  private transient long leastPosition;

  private Reporter(ProgressStore board, String id, boolean ofJoin, List<String> gauges) {
    this.board = board;
    this.id = id;
    this.ofJoin = ofJoin;
    this.gauges = gauges;
  }

  /** A source's position is the furthest that any task has reached. */
  public static void report(DataStream<CounterUpdate> tallies, ProgressStore board, String id) {
    new Reporter(board, id, false, List.of()).attachTo(tallies);
  }

  /** A join's position is the least that a task gave at the checkpoint. Its counts are metrics. */
  public static void reportJoin(
      DataStream<CounterUpdate> tallies, ProgressStore board, String id, List<String> counts) {
    new Reporter(board, id, true, counts).attachTo(tallies);
  }

  private void attachTo(DataStream<CounterUpdate> tallies) {
    tallies
        .global()
        .transform(id + " progress", Types.VOID, this)
        .uid(id + ":progress")
        .forceNonParallel();
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    saved =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("sum", CounterUpdate.TYPE));
    atCheckpoint = new TreeMap<>();
    sum = CounterUpdate.ZERO;
    saved.get().forEach(tally -> sum = sum.plus(tally));
    leastPosition = Long.MAX_VALUE;
    postLive();
    for (String name : gauges) {
      getMetricGroup().gauge(name, () -> sum.counts().getOrDefault(name, 0L));
    }
  }

  @Override
  public void processElement(StreamRecord<CounterUpdate> element) {
    CounterUpdate tally = element.getValue();
    leastPosition = Math.min(leastPosition, tally.position());
    CounterUpdate next =
        sum.plus(ofJoin ? new CounterUpdate(ProgressEntry.IN_SNAPSHOT, tally.counts()) : tally);
    if (!next.equals(sum)) {
      sum = next;
      postLive();
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    saved.update(List.of(sum));
    atCheckpoint.put(
        context.getCheckpointId(), ofJoin ? new CounterUpdate(leastPosition, sum.counts()) : sum);
    leastPosition = Long.MAX_VALUE;
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    Map<Long, CounterUpdate> settled = atCheckpoint.headMap(checkpoint, true);
    CounterUpdate tally = settled.get(checkpoint);
    if (tally != null) {
      board.post(id, new ProgressEntry(checkpoint, tally.position(), tally.counts()));
    }
    settled.clear();
  }

  private void postLive() {
    board.post(ProgressStore.live(id), new ProgressEntry(0, sum.position(), sum.counts()));
  }
}
