package io.hudijoin.operator;

import io.hudijoin.expression.Calculation;
import io.hudijoin.operator.rules.Rules;
import io.hudijoin.progress.CounterUpdate;
import java.util.List;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs rules that have one input. */
public final class OneInputRules<A> extends AbstractStreamOperator<CounterUpdate>
    implements OneInputStreamOperator<A, CounterUpdate> {
  private static final long serialVersionUID = 1L;

  private final Rules.Factory<? extends Rules.One<A>> factory;
  private final List<Calculation> calculations;
  private transient long restored;
  private transient TaskHost<Rules.One<A>> host;

  /** {@code calculations} are those that the rules use, which must be opened in their task. */
  public OneInputRules(
      Rules.Factory<? extends Rules.One<A>> factory, List<Calculation> calculations) {
    this.factory = factory;
    this.calculations = calculations;
  }

  public Rules.Factory<? extends Rules.One<A>> factory() {
    return factory;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    restored = context.getRestoredCheckpointId().orElse(0);
  }

  @Override
  public void open() throws Exception {
    for (Calculation calculation : calculations) {
      calculation.open(this);
    }
    host = new TaskHost<>(this, output, restored, factory);
  }

  @Override
  public void processElement(StreamRecord<A> element) {
    host.rules().accept(element.getValue());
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
}
