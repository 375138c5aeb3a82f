package io.hudijoin.join.foreignkey;

import io.hudijoin.join.JoinedChange;
import io.hudijoin.join.Ports;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedValues;
import io.hudijoin.operator.rules.Rules;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * After each barrier, the rows put out so far are the join of all input before that barrier, but
 * for rows that are counted as stale or wait for a fan-out. This is the only writer of a wide row,
 * and it writes one only when it changes.
 *
 * <p>Messages are folded per key on the heap. With aligned barriers every subscription is answered
 * before the next barrier, so the heap is empty at each checkpoint.
 */
public final class Assembler implements Rules.Two<DrivingChange, Reply> {
  private static final long MAX_FOLDED_BYTES = 4 << 20;
  private static final int BYTES_PER_MESSAGE = 128;

  /** What has come for one key since its state was last written. */
  private static final class Folded {
    private final Reply[] replies;
    private DrivingChange change;
    private boolean retiring;

    Folded(int slots) {
      replies = new Reply[slots];
    }
  }

  private final Host host;
  private final StarShape shape;
  private final int slots;
  private final KeyedValues<Assembly> assemblies;
  private final Map<Key, Folded> folded = new LinkedHashMap<>();
  private long bytesSinceFlush;

  public Assembler(Host host, StarShape shape) {
    this.host = host;
    this.shape = shape;
    slots = shape.slots().size();
    assemblies = host.values("assemblies", Assembly.Format.class);
  }

  @Override
  public void first(DrivingChange change) {
    Folded entry = folded.computeIfAbsent(change.key(), key -> new Folded(slots));
    entry.retiring = change.action() == DrivingChange.Action.RETIRE;
    if (!entry.retiring) {
      entry.change = change;
    }
    weigh(change.row());
  }

  @Override
  public void second(Reply reply) {
    Reply[] replies = folded.computeIfAbsent(reply.key(), key -> new Folded(slots)).replies;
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

  @Override
  public void barrier(long checkpoint) {
    settleAll(true);
    if (!folded.isEmpty()) {
      throw new IllegalStateException(
          "At a barrier, rows still wait for a reply: " + folded.keySet());
    }
  }

  private void weigh(byte[] payload) {
    bytesSinceFlush += BYTES_PER_MESSAGE + (payload == null ? 0 : payload.length);
    if (bytesSinceFlush >= MAX_FOLDED_BYTES) {
      flush();
    }
  }

  private void settleAll(boolean atBarrier) {
    assemblies.fetch(folded.keySet());
    folded.entrySet().removeIf(each -> settle(each.getKey(), each.getValue(), atBarrier));
    bytesSinceFlush = 0;
  }

  /** Returns false if the entry must stay on the heap. */
  private boolean settle(Key key, Folded entry, boolean atBarrier) {
    // Until the barrier, a look-up side that has not heard of the retirement can still reply.
    if (entry.retiring && !atBarrier) {
      return false;
    }
    Assembly old = Objects.requireNonNullElseGet(assemblies.get(key), () -> Assembly.empty(slots));
    Assembly next = merge(old, entry, atBarrier);
    if (next == null) {
      return false;
    }
    if (!next.isHeld()) {
      emit(old, next, entry.change);
    }
    if (entry.retiring) {
      next = Assembly.empty(slots);
    }
    host.count(Count.WAITING, waiting(next) - waiting(old));
    host.count(Count.STALE, (next.isHeld() ? 1 : 0) - (old.isHeld() ? 1 : 0));
    if (!next.sameColumns(old) || !Arrays.equals(next.tickets(), old.tickets())) {
      assemblies.put(key, next.isEmpty() ? null : next);
    }
    return true;
  }

  /** Returns null while a reply, or the change that a reply belongs to, is still on its way. */
  private Assembly merge(Assembly old, Folded entry, boolean atBarrier) {
    byte[] row = old.row();
    long[] tickets = old.tickets();
    if (entry.change != null) {
      boolean deleted = entry.change.action() == DrivingChange.Action.DELETE;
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
      } else if (tickets[slot] != DrivingChange.NO_TICKET) {
        return null;
      }
    }
    return new Assembly(row, tickets, partners);
  }

  private void emit(Assembly old, Assembly next, DrivingChange change) {
    if (matches(next)) {
      if (!next.sameColumns(old)) {
        byte[][] parts = new byte[1 + slots][];
        parts[0] = next.row();
        System.arraycopy(next.partners(), 0, parts, 1, slots);
        host.emit(Ports.WIDE, new JoinedChange(false, null, parts));
      }
    } else if (matches(old) || old.isHeld()) {
      delete(old.row());
    } else if (shape.retires() && old.row() == null && change != null) {
      // The row may have retired, and then the wide table still has it.
      delete(change.row());
    }
  }

  private void delete(byte[] row) {
    host.emit(Ports.WIDE, new JoinedChange(true, null, new byte[][] {row}));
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
}
