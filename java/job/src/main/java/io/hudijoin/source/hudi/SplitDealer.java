package io.hudijoin.source.hudi;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;

/** Deals splits out to the readers in turn, each by its number. */
class SplitDealer<S extends SourceSplit> implements SplitEnumerator<S, S[]> {
  final List<S> unassigned;
  private final SplitEnumeratorContext<S> context;
  private final ToIntFunction<S> numbers;
  private final S[] none;

  SplitDealer(SplitEnumeratorContext<S> context, S[] unassigned, ToIntFunction<S> numbers) {
    this.context = context;
    this.numbers = numbers;
    this.unassigned = new ArrayList<>(List.of(unassigned));
    none = Arrays.copyOf(unassigned, 0);
  }

  @Override
  public void addReader(int reader) {
    for (S split : List.copyOf(unassigned)) {
      if (numbers.applyAsInt(split) % context.currentParallelism() == reader) {
        context.assignSplit(split, reader);
        unassigned.remove(split);
      }
    }
  }

  @Override
  public void addSplitsBack(List<S> splits, int reader) {
    unassigned.addAll(splits);
  }

  @Override
  public S[] snapshotState(long checkpoint) {
    return unassigned.toArray(none);
  }

  @Override
  public void start() {}

  @Override
  public void handleSplitRequest(int reader, String host) {}

  @Override
  public void close() {}
}
