package io.hudijoin.join.flink;

import io.hudijoin.operator.TaskHost;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Rules;
import io.hudijoin.progress.CounterUpdate;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.streaming.api.operators.co.KeyedCoProcessOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/**
 * Where two streams of a join meet, keyed alike. Its rules are one of three:
 *
 * <ul>
 *   <li>{@link LookupSide}: subscriptions meet the looked-up rows, by the foreign key
 *   <li>{@link Assembler}: driving rows meet their partners, by the driving row's key
 *   <li>{@link SymmetricJoin}: left rows meet right rows, by the join key
 * </ul>
 *
 * The rules reach state, timers and outputs through a {@link TaskHost} and not through the context,
 * which serves only the current record's key.
 */
final class JoinFunction<A, B> extends KeyedCoProcessFunction<Key, A, B, CounterUpdate>
    implements CheckpointListener {
  final TaskHost<Rules.Two<A, B>> host;

  JoinFunction(Rules.Factory<Rules.Two<A, B>> rules) {
    host = new TaskHost<>(rules);
  }

  @Override
  public void processElement1(A message, Context context, Collector<CounterUpdate> out) {
    host.rules().first(message);
  }

  @Override
  public void processElement2(B message, Context context, Collector<CounterUpdate> out) {
    host.rules().second(message);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    host.notifyCheckpointComplete(checkpoint);
  }

  @Override
  public void close() {
    host.close();
  }

  /**
   * Flink tells a function of a checkpoint only when it can no longer emit. This does so sooner.
   */
  KeyedCoProcessOperator<Key, A, B, CounterUpdate> operator() {
    return new KeyedCoProcessOperator<>(this) {
      @Override
      public void open() throws Exception {
        super.open();
        host.start(this, output);
      }

      /** The rules name the key of each access. */
      @Override
      public void setKeyContextElement1(StreamRecord element) {}

      @Override
      public void setKeyContextElement2(StreamRecord element) {}

      @Override
      public void prepareSnapshotPreBarrier(long checkpoint) {
        host.barrier(checkpoint);
      }
    };
  }
}
