package io.hudijoin.expression;

import java.io.Serializable;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/** Computes a value from some values of a row, and always the same value from the same ones. */
public interface Formula extends Serializable {
  /** Must come first, in the task that will use it. */
  default void open(AbstractStreamOperator<?> owner) throws Exception {}

  /** Takes and gives Flink's internal values, or null. */
  Object apply(Object[] values) throws Exception;
}
