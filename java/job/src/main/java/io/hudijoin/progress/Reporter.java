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
    implements OneInputStreamOperator<Tally, Void> {
  private static final long serialVersionUID = 1L;

  private final Board board;
  private final String id;
  private final boolean ofJoin;
  private final List<String> gauges;
  private transient ListState<Tally> saved;
  private transient NavigableMap<Long, Tally> atCheckpoint;
  private transient volatile Tally sum;
  private transient long leastPosition;

  private Reporter(Board board, String id, boolean ofJoin, List<String> gauges) {
    this.board = board;
    this.id = id;
    this.ofJoin = ofJoin;
    this.gauges = gauges;
  }

  /** A source's position is the furthest that any task has reached. */
  public static void report(DataStream<Tally> tallies, Board board, String id) {
    new Reporter(board, id, false, List.of()).attachTo(tallies);
  }

  /** A join's position is the least that a task gave at the checkpoint. Its counts are metrics. */
  public static void reportJoin(
      DataStream<Tally> tallies, Board board, String id, List<String> counts) {
    new Reporter(board, id, true, counts).attachTo(tallies);
  }

  private void attachTo(DataStream<Tally> tallies) {
    tallies
        .global()
        .transform(id + " progress", Types.VOID, this)
        .uid(id + ":progress")
        .forceNonParallel();
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    saved =
        context.getOperatorStateStore().getListState(new ListStateDescriptor<>("sum", Tally.TYPE));
    atCheckpoint = new TreeMap<>();
    sum = Tally.ZERO;
    saved.get().forEach(tally -> sum = sum.plus(tally));
    leastPosition = Long.MAX_VALUE;
    postLive();
    for (String name : gauges) {
      getMetricGroup().gauge(name, () -> sum.counts().getOrDefault(name, 0L));
    }
  }

  @Override
  public void processElement(StreamRecord<Tally> element) {
    Tally tally = element.getValue();
    leastPosition = Math.min(leastPosition, tally.position());
    Tally next = sum.plus(ofJoin ? new Tally(Note.IN_SNAPSHOT, tally.counts()) : tally);
    if (!next.equals(sum)) {
      sum = next;
      postLive();
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    saved.update(List.of(sum));
    atCheckpoint.put(
        context.getCheckpointId(), ofJoin ? new Tally(leastPosition, sum.counts()) : sum);
    leastPosition = Long.MAX_VALUE;
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    Map<Long, Tally> settled = atCheckpoint.headMap(checkpoint, true);
    Tally tally = settled.get(checkpoint);
    if (tally != null) {
      board.post(id, new Note(checkpoint, tally.position(), tally.counts()));
    }
    settled.clear();
  }

  private void postLive() {
    board.post(Board.live(id), new Note(0, sum.position(), sum.counts()));
  }
}
