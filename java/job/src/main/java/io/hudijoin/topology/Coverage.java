package io.hudijoin.topology;

import io.hudijoin.progress.ProgressStore;
import java.io.Serializable;

/** Tells which checkpoint of a join its mirror covers, as {@link Mirror#covers} does. */
public interface Coverage extends Serializable {
  long covers(long completed);

  /** The join reads the table itself, which is then never behind. */
  static Coverage always() {
    return completed -> completed;
  }

  /** The join and the mirror have one source, so a checkpoint cuts both at one place. */
  static Coverage byCheckpoint(ProgressStore board, String mirror) {
    return completed -> board.read(ProgressStore.table(mirror)).checkpoint();
  }

  /**
   * The two have sources of their own, either of which can be ahead. A checkpoint is covered once
   * the mirror holds all that the source held when it was observed after that checkpoint was
   * complete. The join's position would not do, since the rows of a snapshot are newer than the
   * position that follows it. The monitor keeps the order of these events, so no clock is read.
   */
  static Coverage byObservation(ProgressStore board, String mirror) {
    return completed ->
        Math.min(
            completed, Math.max(0, board.read(ProgressStore.asOfCheckpoint(mirror)).position()));
  }
}
