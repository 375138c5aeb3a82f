package io.hudijoin.source.hudi;

import io.hudijoin.hudi.Commit;
import io.hudijoin.progress.ProgressEntry;
import java.io.Serializable;
import java.util.Comparator;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * One bucket and how far it has been read. It never ends and has one reader at a time, which keeps
 * each key in order. What was half read at a checkpoint is read again whole.
 *
 * @param loaded whether the bucket's rows as of {@code commit} have been put out
 */
record BucketSplit(int bucket, Commit commit, boolean loaded) implements SourceSplit, Serializable {
  static final Comparator<BucketSplit> SLOWEST_FIRST =
      Comparator.comparingLong(BucketSplit::position).thenComparingInt(BucketSplit::bucket);

  /**
   * Its first rows are those of a replace commit that was open, of which it has only the instant.
   */
  boolean awaitsReplacement() {
    return !loaded && commit.sequence() == 0;
  }

  long position() {
    return loaded ? commit.sequence() : ProgressEntry.IN_SNAPSHOT;
  }

  @Override
  public String splitId() {
    return "bucket-" + bucket;
  }
}
