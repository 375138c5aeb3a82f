package io.hudijoin.join.flink;

import io.hudijoin.join.Key;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.streaming.api.operators.co.KeyedCoProcessOperator;

/**
 * A {@code KeyedCoProcessFunction} that folds its work on the heap. Flink tells a function of a
 * checkpoint only when it can no longer emit, so this one runs in an operator that tells it sooner.
 */
abstract class FoldingFunction<A, B, O> extends KeyedCoProcessFunction<Key, A, B, O> {
  private static final long serialVersionUID = 1L;

  private transient TaskAccess<O> task;

  /** Puts out all that is held on the heap. */
  abstract void beforeBarrier();

  final TaskAccess<O> task() {
    return task;
  }

  final KeyedCoProcessOperator<Key, A, B, O> operator() {
    return new Operator<>(this);
  }

  private static final class Operator<A, B, O> extends KeyedCoProcessOperator<Key, A, B, O> {
    private static final long serialVersionUID = 1L;

    private final FoldingFunction<A, B, O> function;

    Operator(FoldingFunction<A, B, O> function) {
      super(function);
      this.function = function;
    }

    @Override
    public void open() throws Exception {
      function.task = new TaskAccess<>(this, output);
      super.open();
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
      function.beforeBarrier();
      function.task.sendCounts();
    }
  }
}
