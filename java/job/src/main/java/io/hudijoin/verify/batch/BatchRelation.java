package io.hudijoin.verify.batch;

import java.util.function.Consumer;

/** Rows that stand still, each with a key. */
interface BatchRelation {
  Heading heading();

  void forEach(Consumer<Object[]> action);

  /**
   * Names the rows of source tables that decide whether this has a row of some key, and which.
   *
   * @param filtered whether rows of this may fail to show in the table that is written
   * @return false if there may be another, whose key cannot be told
   */
  boolean trace(byte[] key, boolean filtered, Query.Blame blame);
}
