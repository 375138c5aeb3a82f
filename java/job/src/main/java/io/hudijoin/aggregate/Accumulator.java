package io.hudijoin.aggregate;

import io.hudijoin.aggregate.GroupChange.Result;
import io.hudijoin.aggregate.Page.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** One group, while it is on the heap. Its results depend only on the cells that it has. */
final class Accumulator {
  private static final byte[][] NO_VALUES = {};
  private static final byte[] ANY_RANK = {};

  private final List<Aggregate> aggregates;
  private final Total[] totals;
  private final SortedCells sorted;
  private final byte[] key;

  /** {@code key} is the value of the first cell of any of its rows. */
  Accumulator(List<Aggregate> aggregates, Total[] totals, SortedCells sorted, byte[] key) {
    this.aggregates = aggregates;
    this.totals = totals.clone();
    this.sorted = sorted;
    this.key = key;
  }

  void adjust(Adjustment change) {
    for (int slot = 0; slot < totals.length; slot++) {
      Cell before = change.before().length == 0 ? null : change.before()[slot];
      Cell after = change.after().length == 0 ? null : change.after()[slot];
      if (!Objects.equals(before, after)) {
        add(slot, before, -1);
        add(slot, after, 1);
      }
    }
  }

  /** Null if it has no rows. */
  Result[] results() {
    if (totals[0].count() == 0) {
      return null;
    }
    Result[] results = new Result[totals.length];
    Arrays.setAll(results, this::result);
    return results;
  }

  /** Stores its pages, and gives the rest. That is null if it has no rows. */
  GroupState save() {
    Page root = sorted.save();
    Arrays.setAll(totals, slot -> totals[slot].trimmed());
    return totals[0].count() == 0 ? null : new GroupState(totals, root, sorted.lastPage());
  }

  private void add(int slot, Cell cell, int times) {
    if (cell == null) {
      return;
    }
    Aggregate aggregate = aggregates.get(slot);
    boolean hadRank = aggregate.distinct() && first(slot, cell.rank()) != null;
    if (aggregate.sorts()) {
      sorted.add(slot, cell, times);
    }
    if (!aggregate.distinct() || hadRank != (first(slot, cell.rank()) != null)) {
      totals[slot] = totals[slot].plus(times, aggregate.term(cell));
    }
  }

  private Result result(int slot) {
    return switch (aggregates.get(slot).fold()) {
      case SAME -> new Result(Total.ZERO, new byte[][] {key});
      case COUNT, SUM, FLOAT_SUM -> new Result(totals[slot], NO_VALUES);
      case FIRST ->
          new Result(
              Total.ZERO,
              totals[slot].count() == 0 ? NO_VALUES : new byte[][] {first(slot, ANY_RANK).value()});
      case LIST -> new Result(Total.ZERO, list(slot));
    };
  }

  private Entry first(int slot, byte[] rank) {
    Entry[] found = {null};
    sorted.scan(
        slot,
        rank,
        entry -> {
          found[0] = entry;
          return false;
        });
    return found[0];
  }

  /** Null if it is too long. */
  private byte[][] list(int slot) {
    Aggregate list = aggregates.get(slot);
    if (totals[slot].count() > list.mostValues()) {
      return null;
    }
    List<Entry> entries = new ArrayList<>();
    long[] bytes = {0};
    sorted.scan(
        slot,
        ANY_RANK,
        entry -> {
          if (entries.isEmpty() || !entry.hasRankOf(entries.get(entries.size() - 1))) {
            entries.add(entry);
            bytes[0] += entry.key().length - entry.valueStart();
          }
          return bytes[0] <= list.mostBytes();
        });
    return bytes[0] > list.mostBytes()
        ? null
        : entries.stream().map(Entry::value).toArray(byte[][]::new);
  }
}
