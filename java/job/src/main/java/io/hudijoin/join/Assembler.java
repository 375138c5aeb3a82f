package io.hudijoin.join;

import io.hudijoin.join.Assembly.Mark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * After each barrier, the rows put out so far are the join of all input before that barrier, but
 * for retired rows that are counted as stale. This is the only writer of a wide row, and it writes
 * one only when it changes.
 *
 * <p>Messages are folded per key on the heap. With aligned barriers every subscription is answered
 * before the next barrier, so the heap is empty at each checkpoint.
 */
public final class Assembler {
  private static final long MAX_HELD_BYTES = 16 << 20;
  private static final int BYTES_PER_MESSAGE = 128;

  /** The wide table. */
  public interface Output {
    void upsert(byte[] row, byte[][] partners);

    /** The row holds at least its key columns. */
    void delete(byte[] row);
  }

  /** What has come for one key since its state was last written. */
  private static final class Held {
    private final Reply[] replies;
    private Driving change;
    private boolean retiring;

    Held(int slots) {
      replies = new Reply[slots];
    }
  }

  private final Shape shape;
  private final int slots;
  private final Store<Assembly> assemblies;
  private final Output out;
  private final Counts counts;
  private final Map<Key, Held> held = new HashMap<>();
  private long bytesSinceFlush;

  public Assembler(Shape shape, Store<Assembly> assemblies, Output out, Counts counts) {
    this.shape = shape;
    this.slots = shape.slots().size();
    this.assemblies = assemblies;
    this.out = out;
    this.counts = counts;
  }

  public void accept(Driving change) {
    Held entry = held.computeIfAbsent(change.key(), key -> new Held(slots));
    entry.retiring = change.action() == Driving.Action.RETIRE;
    if (!entry.retiring) {
      entry.change = change;
    }
    weigh(change.row());
  }

  public void accept(Reply reply) {
    Reply[] replies = held.computeIfAbsent(reply.key(), key -> new Held(slots)).replies;
    // Equal tickets come down one channel, so of those the later is the newer.
    if (replies[reply.slot()] == null || reply.ticket() >= replies[reply.slot()].ticket()) {
      replies[reply.slot()] = reply;
    }
    weigh(reply.columns());
  }

  /** Writes the rows that wait for nothing. May run at any time. */
  public void flush() {
    settleAll(false);
  }

  /** Must run before each barrier. */
  public void barrier() {
    settleAll(true);
    if (!held.isEmpty()) {
      throw new IllegalStateException(
          "At a barrier, rows still wait for a reply: " + held.keySet());
    }
  }

  private void weigh(byte[] payload) {
    bytesSinceFlush += BYTES_PER_MESSAGE + (payload == null ? 0 : payload.length);
    if (bytesSinceFlush >= MAX_HELD_BYTES) {
      flush();
    }
  }

  private void settleAll(boolean atBarrier) {
    List<Key> keys = new ArrayList<>(held.keySet());
    keys.sort(null);
    for (Key key : keys) {
      if (settle(key, held.get(key), atBarrier)) {
        held.remove(key);
      }
    }
    bytesSinceFlush = 0;
  }

  /** Returns false if the entry must stay on the heap. */
  private boolean settle(Key key, Held entry, boolean atBarrier) {
    // Until the barrier, a link that has not heard of the retirement can still reply.
    if (entry.retiring && !atBarrier) {
      return false;
    }
    Assembly old = Objects.requireNonNullElseGet(assemblies.get(key), () -> Assembly.empty(slots));
    Assembly next = merge(old, entry, atBarrier);
    if (next == null) {
      return false;
    }
    emit(old, next, entry.change);
    if (entry.retiring) {
      next = retired(next);
    }
    counts.add(Counts.Of.WAITING, waiting(next) - waiting(old));
    counts.add(Counts.Of.STALE, stale(next) - stale(old));
    if (!next.sameColumns(old)
        || next.mark() != old.mark()
        || !Arrays.equals(next.tickets(), old.tickets())) {
      assemblies.put(key, next.isEmpty() ? null : next);
    }
    return true;
  }

  /** Returns null while a reply, or the change that a reply belongs to, is still on its way. */
  private Assembly merge(Assembly old, Held entry, boolean atBarrier) {
    byte[] row = old.row();
    long[] tickets = old.tickets();
    if (entry.change != null) {
      boolean deleted = entry.change.action() == Driving.Action.DELETE;
      row = deleted ? null : entry.change.row();
      tickets = deleted ? new long[slots] : entry.change.tickets();
    }
    byte[][] partners = new byte[slots][];
    for (int slot = 0; slot < slots; slot++) {
      Reply reply = entry.replies[slot];
      if (reply != null && reply.ticket() > tickets[slot] && !atBarrier) {
        return null;
      } else if (reply != null && reply.ticket() == tickets[slot]) {
        partners[slot] = reply.columns();
      } else if (old.tickets()[slot] == tickets[slot]) {
        partners[slot] = old.partners()[slot];
      } else if (tickets[slot] != Driving.NO_TICKET) {
        return null;
      }
    }
    Mark mark = entry.change == null ? old.mark() : Mark.NONE;
    if (mark == Mark.RETIRED && !Arrays.deepEquals(partners, old.partners())) {
      mark = Mark.STALE;
    }
    return new Assembly(row, mark, tickets, partners);
  }

  private void emit(Assembly old, Assembly next, Driving change) {
    if (matches(next)) {
      if (!next.sameColumns(old)) {
        out.upsert(next.row(), next.partners());
      }
    } else if (matches(old)) {
      out.delete(old.row());
    } else if (shape.retires() && old.row() == null && change != null) {
      // The row may have retired, and then the wide table still has it.
      out.delete(change.row());
    }
  }

  /** Links keep count of their own retired subscribers, so only shared keys need the mark. */
  private Assembly retired(Assembly live) {
    byte[][] partners = new byte[slots][];
    Mark mark = Mark.NONE;
    for (int slot = 0; slot < slots; slot++) {
      if (shape.slots().get(slot).shared()) {
        partners[slot] = live.partners()[slot];
        mark = Mark.RETIRED;
      }
    }
    return new Assembly(null, mark, new long[slots], partners);
  }

  private boolean matches(Assembly assembly) {
    for (int slot = 0; slot < slots; slot++) {
      if (shape.slots().get(slot).required() && assembly.partners()[slot] == null) {
        return false;
      }
    }
    return assembly.row() != null;
  }

  private int waiting(Assembly assembly) {
    return assembly.row() != null && !matches(assembly) ? 1 : 0;
  }

  private static int stale(Assembly assembly) {
    return assembly.mark() == Mark.STALE ? 1 : 0;
  }
}
