package io.hudijoin.operator;

import io.hudijoin.operator.rules.Rules;
import io.hudijoin.progress.CounterUpdate;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs rules that have one input, keyed or not. */
public final class RulesOperator<A>
    extends AbstractUdfStreamOperator<CounterUpdate, TaskHost<Rules.One<A>>>
    implements OneInputStreamOperator<A, CounterUpdate> {
  public RulesOperator(Rules.Factory<Rules.One<A>> rules) {
    super(new TaskHost<>(rules));
  }

  @Override
  public void open() throws Exception {
    super.open();
    userFunction.start(this, output);
  }

  /** The rules name the key of each access. */
  @Override
  public void setKeyContextElement1(StreamRecord element) {}

  @Override
  public void processElement(StreamRecord<A> element) {
    userFunction.rules().accept(element.getValue());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    userFunction.barrier(checkpoint);
  }
}
