package io.hudijoin.hudi;

import java.io.Serializable;

/**
 * A completed write. A compaction is none.
 *
 * @param sequence counts a table's commits from 1, so that a reader can tell if it missed one
 * @param instant its requested time; these rise with the sequence
 * @param checkpoint a checkpoint of the writing job that covers it
 */
public record Commit(long sequence, String instant, long checkpoint) implements Serializable {
  /** Stands before a table's first commit. */
  public static final Commit NONE = new Commit(0, "", 0);
}
