package io.hudijoin.join.ttl;

import io.hudijoin.join.Claim;
import io.hudijoin.join.Ports;
import io.hudijoin.join.foreignkey.Arrival;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.Spliterator;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The scans that mend a set of stale keys: one of each mirror that any of them needs. */
final class RepairBatch {
  private final Host host;
  private final Repairer.Mirrors mirrors;
  private final long covers;
  private final Map<Integer, Set<Key>> changed = new TreeMap<>();
  private final Map<Integer, Set<Key>> asked = new TreeMap<>();
  private final Queue<Pass<?>> passes = new ArrayDeque<>();
  long staleRows;
  int keys;

  RepairBatch(Host host, Repairer.Mirrors mirrors, long covers) {
    this.host = host;
    this.mirrors = mirrors;
    this.covers = covers;
  }

  void add(StaleLog.Entry entry) {
    Map<Integer, Set<Key>> wanted = entry.need() == StaleLog.Need.PARTNER ? asked : changed;
    if (wanted.computeIfAbsent(entry.slot(), any -> new HashSet<>()).add(entry.target())) {
      keys++;
    }
    staleRows += entry.rows();
  }

  /** Once all entries are added. */
  void start() {
    asked.forEach(
        (slot, targets) ->
            scan(
                mirrors.partners().get(slot),
                Map.of(slot, targets),
                row -> refill(slot, row),
                () -> denyRest(slot)));
    if (!changed.isEmpty()) {
      scan(mirrors.driver(), changed, this::revive, () -> {});
    }
  }

  /** Reads some rows, and returns false once all have been read. */
  boolean advance(int rows) {
    for (int row = 0; row < rows && !passes.isEmpty(); row++) {
      if (!passes.element().advance()) {
        passes.remove();
      }
    }
    return !passes.isEmpty();
  }

  void close() {
    passes.forEach(pass -> pass.scan.close());
  }

  private <R, T> void scan(
      Repairer.Replay<R, T> mirror,
      Map<Integer, Set<Key>> targets,
      Consumer<T> each,
      Runnable atEnd) {
    Stream<R> rows = mirror.scan(targets);
    Consumer<R> replayed = row -> Optional.ofNullable(mirror.steps().apply(row)).ifPresent(each);
    passes.add(new Pass<>(rows, rows.spliterator(), replayed, atEnd));
  }

  private void revive(Arrival row) {
    for (Map.Entry<Integer, Set<Key>> slot : changed.entrySet()) {
      if (slot.getValue().contains(row.targets()[slot.getKey()])) {
        Arrival repair = new Arrival(Arrival.Action.REPAIR, row.key(), row.row(), row.targets());
        host.emit(Ports.ARRIVALS, repair);
        return;
      }
    }
  }

  private void refill(int slot, Claim row) {
    if (asked.get(slot).remove(row.target())) {
      host.emit(Ports.refills(slot), new Claim(row.target(), row.owner(), row.columns(), covers));
    }
  }

  private void denyRest(int slot) {
    for (Key key : asked.get(slot)) {
      host.emit(Ports.refills(slot), new Claim(key, key, null, covers));
    }
  }

  private record Pass<R>(Stream<R> scan, Spliterator<R> rows, Consumer<R> each, Runnable atEnd) {
    boolean advance() {
      if (rows.tryAdvance(each)) {
        return true;
      }
      scan.close();
      atEnd.run();
      return false;
    }
  }
}
