package io.hudijoin.sink.hudi.feed;

import io.hudijoin.progress.ProgressEntry;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Takes a reader from a table's files to the changes that are written to it, with no change lost
 * and none overtaken by an older one.
 *
 * <p>From one barrier on it takes both. A key that has had a change since is no longer taken from a
 * file. It is done when the files have been read as far as the commits of that barrier.
 */
final class Changeover {
  /** With more it goes back to the files, which will bring the same changes, and tries again. */
  static final int MOST_KEYS = 500_000;

  /**
   * A source that keeps up is seen this many commits behind, since each note is of a checkpoint.
   */
  private static final int NEAR = 2;

  private static final long UNKNOWN = Long.MAX_VALUE;

  private boolean done;

  /** Null unless it takes both. */
  private Set<String> written;

  private long since;
  private long commitsToRead;

  Changeover(boolean done) {
    this.done = done;
  }

  boolean isDone() {
    return done;
  }

  boolean isUnderWay() {
    return written != null;
  }

  boolean takesFromFile(Supplier<String> key) {
    return !done && (written == null || !written.contains(key.get()));
  }

  boolean takesWritten(String key) {
    if (written != null && written.add(key) && written.size() > MOST_KEYS) {
      written = null;
    }
    return done || written != null;
  }

  /**
   * At a barrier, or at the restore of its checkpoint.
   *
   * @param committed the entry of the table's committer
   * @param read how many of its commits a completed checkpoint holds as read
   */
  void advance(long checkpoint, ProgressEntry committed, long read) {
    if (written == null
        && read != ProgressEntry.IN_SNAPSHOT
        && read + NEAR >= committed.position()) {
      written = new HashSet<>();
      since = checkpoint;
      commitsToRead = UNKNOWN;
    }
    if (written != null && commitsToRead == UNKNOWN && committed.checkpoint() >= since) {
      commitsToRead = committed.position();
    }
    if (written != null && read >= commitsToRead) {
      written = null;
      done = true;
    }
  }
}
