package io.hudijoin.progress;

import io.hudijoin.cut.CutNotes;
import io.hudijoin.cut.Doubt;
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
 * Adds up the updates of parallel tasks, and posts the sum as of each completed checkpoint. Tasks
 * send an update ahead of each barrier, so the sum is exact through restores and rescaling.
 */
public final class Reporter extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<CounterUpdate, Void> {
  private final ProgressStore store;
  private final String id;
  private final List<String> gauges;
  private transient ListState<CounterUpdate> saved;
  private transient NavigableMap<Long, CounterUpdate> atCheckpoint;
  private transient volatile CounterUpdate sum;
  private transient long leastPosition;
  private transient long lastBarrier;

  private Reporter(ProgressStore store, String id, List<String> gauges) {
    this.store = store;
    this.id = id;
    this.gauges = gauges;
  }

  /**
   * A source's position is the furthest that any task has reached, and a join's is the least that a
   * task gave at the checkpoint.
   *
   * @param gauges the counts of a join, which are metrics too. A source has none
   */
  public static void report(
      DataStream<CounterUpdate> updates, ProgressStore store, String id, String... gauges) {
    updates
        .global()
        .transform(id + " progress", Types.VOID, new Reporter(store, id, List.of(gauges)))
        .uid(id + ":progress")
        .forceNonParallel();
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    var descriptor = new ListStateDescriptor<>("sum", CounterUpdate.TYPE);
    saved = context.getOperatorStateStore().getListState(descriptor);
    atCheckpoint = new TreeMap<>();
    sum = CounterUpdate.ZERO;
    saved.get().forEach(update -> sum = sum.plus(update));
    leastPosition = Long.MAX_VALUE;
    lastBarrier = context.getRestoredCheckpointId().orElse(0);
    postLive();
    for (String name : gauges) {
      getMetricGroup().gauge(name, () -> sum.counts().getOrDefault(name, 0L));
    }
  }

  @Override
  public void processElement(StreamRecord<CounterUpdate> element) {
    CounterUpdate update = element.getValue();
    leastPosition = Math.min(leastPosition, update.position());
    CounterUpdate next =
        sum.plus(
            gauges.isEmpty()
                ? update
                : new CounterUpdate(ProgressEntry.IN_SNAPSHOT, update.counts()));
    if (!next.equals(sum)) {
      sum = next;
      postLive();
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    saved.update(List.of(sum));
    atCheckpoint.put(
        context.getCheckpointId(),
        gauges.isEmpty() ? sum : new CounterUpdate(leastPosition, sum.counts()));
    leastPosition = Long.MAX_VALUE;
    if (!gauges.isEmpty()) {
      noteDoubts(context.getCheckpointId());
    }
  }

  /** A checkpoint that is given up can reach the join's committer, and never get here. */
  private void noteDoubts(long checkpoint) {
    long firstMissed = Math.max(lastBarrier + 1, checkpoint - CutNotes.CHECKPOINTS_KEPT);
    for (long missed = firstMissed; missed < checkpoint; missed++) {
      store.cuts().doubt(missed, id, 0, Doubt.UNKNOWN);
    }
    lastBarrier = checkpoint;
    new ProgressEntry(0, 0, sum.counts())
        .doubtOfJoin()
        .ifPresent(why -> store.cuts().doubt(checkpoint, id, 0, why));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    Map<Long, CounterUpdate> settled = atCheckpoint.headMap(checkpoint, true);
    CounterUpdate update = settled.get(checkpoint);
    if (update != null) {
      store.post(id, new ProgressEntry(checkpoint, update.position(), update.counts()));
    }
    settled.clear();
  }

  private void postLive() {
    store.post(ProgressStore.live(id), new ProgressEntry(0, sum.position(), sum.counts()));
  }
}
