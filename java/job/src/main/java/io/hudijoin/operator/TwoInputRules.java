package io.hudijoin.operator;

import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Rules;
import io.hudijoin.progress.CounterUpdate;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.streaming.api.operators.co.KeyedCoProcessOperator;
import org.apache.flink.util.Collector;

/**
 * Runs rules that have two inputs, as a {@code KeyedCoProcessFunction}. Flink tells a function of a
 * checkpoint only when it can no longer emit, so this operator tells the rules sooner.
 */
public final class TwoInputRules<A, B> extends KeyedCoProcessOperator<Key, A, B, CounterUpdate> {
  private static final long serialVersionUID = 1L;

  private final Rules.Factory<? extends Rules.Two<A, B>> factory;
  private transient long restored;
  private transient TaskHost<Rules.Two<A, B>> host;

  public TwoInputRules(Rules.Factory<? extends Rules.Two<A, B>> factory) {
    super(new Inputs<>());
    this.factory = factory;
  }

  public Rules.Factory<? extends Rules.Two<A, B>> factory() {
    return factory;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    restored = context.getRestoredCheckpointId().orElse(0);
  }

  @Override
  public void open() throws Exception {
    super.open();
    host = new TaskHost<>(this, output, restored, factory);
    ((Inputs<A, B>) userFunction).rules = host.rules();
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    host.barrier(checkpoint);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    host.completed(checkpoint);
  }

  @Override
  public void close() throws Exception {
    if (host != null) {
      host.close();
    }
    super.close();
  }

  private static final class Inputs<A, B> extends KeyedCoProcessFunction<Key, A, B, CounterUpdate> {
    private static final long serialVersionUID = 1L;

    private transient Rules.Two<A, B> rules;

    @Override
    public void processElement1(A message, Context context, Collector<CounterUpdate> out) {
      rules.first(message);
    }

    @Override
    public void processElement2(B message, Context context, Collector<CounterUpdate> out) {
      rules.second(message);
    }
  }
}
