package io.hudijoin.join.ttl;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** A table from which retired rows can be read back. */
public interface Mirror<T> extends Serializable {
  /**
   * A completed checkpoint such that the table holds every change that the join had before it.
   *
   * @param completed the last checkpoint that is known to be complete
   */
  long covers(long completed);

  /**
   * Reads rows, and starts when the first is asked for. It may give changes that the join has not
   * had yet.
   *
   * @param keys rows that have only a primary key. It gives at least those with these keys, and
   *     with null it gives all
   */
  Stream<T> scan(List<T> keys);
}
