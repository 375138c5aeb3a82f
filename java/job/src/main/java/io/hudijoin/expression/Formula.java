package io.hudijoin.expression;

import java.io.Serializable;

/** Computes a value from some values of a row, and always the same value from the same ones. */
public interface Formula extends Serializable {

  /** Takes and gives Flink's internal values, or null. */
  Object apply(Object[] values) throws Exception;
}
