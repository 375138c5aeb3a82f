package io.hudijoin.source.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Passes the binlog's changes on, and tells when the reader may return to Flink, which is when a
 * barrier can follow: only between two transactions. It holds the barrier and not the rows, so a
 * transaction of any size takes no memory.
 *
 * <p>A transaction has ended when a record of another position comes. Flink CDC puts out a batch of
 * records at a time, and a batch seldom ends with a transaction. So its rest waits here, and a
 * checkpoint saves the place before that.
 */
final class TransactionGate {
  /** Small transactions go on for this long at a time. */
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private static final long NONE = Long.MIN_VALUE;

  private final LongSupplier nanos;
  private final List<Captured> waiting = new ArrayList<>();
  private Consumer<Captured> output;
  private long turnEndsAt;

  /** The start of the transaction of which some rows are out. */
  private long open = NONE;

  TransactionGate(LongSupplier nanos) {
    this.nanos = nanos;
  }

  /** Begins a turn, with the rows that have waited. */
  void resume(Consumer<Captured> to) {
    output = to;
    turnEndsAt = nanos.getAsLong() + TURN_NANOS;
    release();
  }

  /** Whether the reader must go on. */
  boolean isInTransaction() {
    return open != NONE;
  }

  /** The offset from which a restore reads the waiting rows again. Empty if there are none. */
  Optional<Map<String, ?>> waitingFrom() {
    return waiting.stream().findFirst().map(Captured::begin);
  }

  boolean hasWaiting() {
    return !waiting.isEmpty();
  }

  void accept(Captured change) {
    if (change.table() == Captured.DEFINED) {
      // The reader's state has the new layouts by now, which do not fit an earlier place.
      release();
    } else if (hasWaiting()) {
      waiting.add(change);
      return;
    } else if (isRow(change) && change.position() != open && nanos.getAsLong() - turnEndsAt >= 0) {
      // So that all that follows knows where the barrier cuts.
      pass(change.with(0, null));
      waiting.add(change);
      return;
    }
    pass(change);
  }

  private void release() {
    waiting.forEach(this::pass);
    waiting.clear();
  }

  private void pass(Captured change) {
    if (isRow(change)) {
      open = change.position();
    } else if (change.position() != open || change.begin() == null) {
      open = NONE;
    }
    output.accept(change);
  }

  private static boolean isRow(Captured change) {
    return change.begin() != null && change.row() != null;
  }
}
