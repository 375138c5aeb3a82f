package io.hudijoin.source.mysql;

import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.source.Merge;
import io.hudijoin.source.mysql.binlog.Handover;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Brings a server's sources back to one binlog connection. The one that goes on must be no further
 * than the others, whose tables then get a few changes twice.
 *
 * <p>A source's bookmark is never behind its saved place, and its progress never ahead of it. So
 * these tell whether that holds, whichever checkpoint is the last.
 */
record BinlogMerge(MySqlSourceHandle survivor, List<MySqlSourceHandle> others) implements Merge {
  /** Rows go back to older versions while changes repeat, so that must be soon over. */
  private static final long MOST_BYTES_APART = 64 << 20;

  /** A source that takes over a child of a cascade reads it again, so the largest parent stays. */
  static List<Merge> find(List<MySqlSourceHandle> sources) {
    List<MySqlSourceHandle> ready =
        sources.stream()
            .filter(BinlogMerge::follows)
            .sorted(Comparator.comparing(MySqlSourceHandle::rowsInCascades).reversed())
            .toList();
    List<Merge> merges = new ArrayList<>();
    for (MySqlSourceHandle survivor : ready) {
      List<MySqlSourceHandle> others =
          ready.stream().filter(each -> joins(each, survivor)).toList();
      if (!others.isEmpty()) {
        merges.add(new BinlogMerge(survivor, others));
      }
    }
    merges.sort(Comparator.comparing(merge -> -merge.from().size()));
    return merges;
  }

  private static boolean follows(MySqlSourceHandle source) {
    ProgressEntry posted = source.posted();
    return posted.position() != ProgressEntry.IN_SNAPSHOT
        && posted.count(ProgressEntry.OWING) == 0
        && source.bookmark().isPresent()
        && source.handover().offered().isPresent();
  }

  private static boolean joins(MySqlSourceHandle source, MySqlSourceHandle survivor) {
    return source != survivor
        && Plan.withoutGeneration(source.id()).equals(Plan.withoutGeneration(survivor.id()))
        && Math.abs(source.posted().position() - survivor.posted().position()) <= MOST_BYTES_APART
        && source.canLeaveTo(survivor);
  }

  @Override
  public String into() {
    return survivor.id();
  }

  @Override
  public List<String> from() {
    return others.stream().map(MySqlSourceHandle::id).toList();
  }

  @Override
  public void align() {
    survivor.handover().askToWait();
  }

  @Override
  public boolean isAligned() {
    long earliest = survivor.posted().position();
    long latest = survivor.bookmark().orElse(Long.MAX_VALUE);
    return others.stream()
        .allMatch(each -> each.posted().position() >= latest && offer(each).since() <= earliest);
  }

  @Override
  public void handOver() {
    List<Handover.Layout> layouts =
        others.stream().flatMap(each -> offer(each).layouts().stream()).toList();
    survivor.handover().adopt(survivor.bookmark().orElseThrow(), layouts);
  }

  private static Handover.Offer offer(MySqlSourceHandle source) {
    return source.handover().offered().orElseThrow();
  }
}
