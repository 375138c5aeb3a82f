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
  private transient ListState<Tally> saved;
  private transient NavigableMap<Long, Tally> atCheckpoint;
  private transient Tally sum;

  private Reporter(Board board, String id) {
    this.board = board;
    this.id = id;
  }

  public static void report(DataStream<Tally> tallies, Board board, String id) {
    tallies
        .global()
        .transform(id + " progress", Types.VOID, new Reporter(board, id))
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
    postLive();
  }

  @Override
  public void processElement(StreamRecord<Tally> element) {
    Tally next = sum.plus(element.getValue());
    if (!next.equals(sum)) {
      sum = next;
      postLive();
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    saved.update(List.of(sum));
    atCheckpoint.put(context.getCheckpointId(), sum);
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
