package io.hudijoin.source.hudi;

import io.hudijoin.hudi.Commit;
import io.hudijoin.progress.ProgressEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;

/** Deals the buckets out once, and then publishes the checkpointed position of the slowest. */
final class BucketEnumerator implements SplitEnumerator<BucketSplit, BucketSplit[]> {
  /** A reader's buckets, as a completed checkpoint holds them. */
  record Checkpointed(long checkpoint, List<BucketSplit> splits) implements SourceEvent {}

  private final SplitEnumeratorContext<BucketSplit> context;
  private final List<BucketSplit> unassigned;
  private final int buckets;
  private final BiConsumer<Commit, ProgressEntry> publish;
  private final Map<Integer, BucketSplit> positions = new HashMap<>();
  private long checkpoint;
  private BucketSplit published;

  BucketEnumerator(
      SplitEnumeratorContext<BucketSplit> context,
      List<BucketSplit> unassigned,
      int buckets,
      BiConsumer<Commit, ProgressEntry> publish) {
    this.context = context;
    this.unassigned = new ArrayList<>(unassigned);
    this.buckets = buckets;
    this.publish = publish;
  }

  @Override
  public void addReader(int reader) {
    for (BucketSplit split : List.copyOf(unassigned)) {
      if (split.bucket() % context.currentParallelism() == reader) {
        context.assignSplit(split, reader);
        unassigned.remove(split);
      }
    }
  }

  @Override
  public void addSplitsBack(List<BucketSplit> splits, int reader) {
    unassigned.addAll(splits);
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    Checkpointed report = (Checkpointed) event;
    checkpoint = Math.max(checkpoint, report.checkpoint);
    report.splits.forEach(split -> positions.put(split.bucket(), split));
    if (positions.size() == buckets) {
      BucketSplit slowest = Collections.min(positions.values(), BucketSplit.SLOWEST_FIRST);
      if (!slowest.equals(published)) {
        publish.accept(
            slowest.commit(), new ProgressEntry(checkpoint, slowest.position(), Map.of()));
        published = slowest;
      }
    }
  }

  @Override
  public BucketSplit[] snapshotState(long checkpointId) {
    return unassigned.toArray(BucketSplit[]::new);
  }

  @Override
  public void start() {}

  @Override
  public void handleSplitRequest(int reader, String host) {}

  @Override
  public void close() {}
}
