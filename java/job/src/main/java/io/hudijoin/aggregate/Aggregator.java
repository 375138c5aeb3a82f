package io.hudijoin.aggregate;

import io.hudijoin.aggregate.GroupChange.Result;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import io.hudijoin.operator.rules.KeyedValues;
import io.hudijoin.operator.rules.Rules;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * After each barrier, the rows put out so far are one for each group that has rows, and hold the
 * aggregates of all adjustments before that barrier. A row is written only when it changes. If its
 * key comes to be spelt otherwise, the old spelling is deleted.
 *
 * <p>Adjustments are folded on the heap, so a busy group is read and written once for many.
 */
public final class Aggregator implements Rules.One<Adjustment> {
  private static final long MAX_FOLDED_BYTES = 8 << 20;
  private static final int BYTES_PER_GROUP = 512;
  private static final int BYTES_PER_CELL = 48;

  /** {@code written} is null if the group has no row yet. */
  private record Folded(Accumulator group, Result[] written) {}

  private final Host host;
  private final List<Aggregate> aggregates;
  private final KeyedValues<GroupState> states;
  private final KeyedMap<Page> pages;
  private final GroupState empty;
  private final Map<Key, Folded> folded = new LinkedHashMap<>();
  private long bytes;

  public Aggregator(Host host, List<Aggregate> aggregates) {
    this.host = host;
    this.aggregates = aggregates;
    states = host.values("groups", GroupState.Format.class);
    pages = host.map("pages", Page.Format.class);
    empty =
        new GroupState(
            aggregates.stream().map(any -> Total.ZERO).toArray(Total[]::new), Page.EMPTY, 0);
  }

  @Override
  public void accept(Adjustment change) {
    folded.computeIfAbsent(change.group(), any -> open(change)).group.adjust(change);
    for (int slot = 0; slot < change.after().length; slot++) {
      Cell cell = change.after()[slot];
      if (cell != null && aggregates.get(slot).sorts()) {
        bytes += BYTES_PER_CELL + cell.rank().length + cell.value().length;
      }
    }
    if (bytes >= MAX_FOLDED_BYTES) {
      flush();
    }
  }

  @Override
  public void barrier(long checkpoint) {
    flush();
  }

  /** May run at any time. */
  public void flush() {
    for (var each = folded.entrySet().iterator(); each.hasNext(); each.remove()) {
      Map.Entry<Key, Folded> next = each.next();
      Accumulator group = next.getValue().group;
      emit(next.getValue().written, group.results());
      states.put(next.getKey(), group.save());
    }
    bytes = 0;
  }

  private Folded open(Adjustment change) {
    GroupState state = Objects.requireNonNullElse(states.get(change.group()), empty);
    SortedCells sorted =
        new SortedCells(
            pages, change.group(), state.root(), state.lastPage(), read -> bytes += read);
    Cell key = (change.after().length > 0 ? change.after() : change.before())[0];
    Accumulator group = new Accumulator(aggregates, state.totals(), sorted, key.value());
    bytes += BYTES_PER_GROUP + (long) BYTES_PER_CELL * aggregates.size() + 2L * key.value().length;
    return new Folded(group, group.results());
  }

  private void emit(Result[] old, Result[] next) {
    if (old != null && (next == null || !old[0].equals(next[0]))) {
      host.emit(GroupChange.PORT, new GroupChange(true, new Result[] {old[0]}));
    }
    if (next != null && !Arrays.equals(old, next)) {
      host.emit(GroupChange.PORT, new GroupChange(false, next));
    }
  }
}
