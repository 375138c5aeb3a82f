package io.hudijoin.join;

import java.util.Arrays;
import java.util.Objects;

/**
 * Each driving row in state subscribes to exactly its non-NULL foreign keys, and the assembler is
 * told the ticket of each subscription. A row's tickets only ever rise, through deletes, restores
 * and rescaling, so a reply to an earlier subscription can always be told from the current one.
 *
 * <p>The router also decides when an idle row retires.
 */
public final class Router {
  /** The assembler holds each retirement on the heap until the barrier, so they are rationed. */
  private static final int RETIREMENTS_PER_CHECKPOINT = 100_000;

  private static final int DEFERRED_PER_MILLI = 10;

  /** The first snapshot is still loading, so no row counts as idle. */
  public static final long LOADING = Long.MAX_VALUE;

  /** What a router acts on. */
  public interface Output {
    void toLink(int slot, Subscription subscription);

    void toAssembler(Driving change);

    /** Asks for {@link #wake} at that time. The request is part of the checkpoint. */
    void wakeAt(Key key, long time);
  }

  private final Shape shape;
  private final Store<Route> routes;
  private final Output out;
  private final Counts counts;
  private long lastTicket;
  private long dueSinceBarrier;

  /**
   * Starts or resumes a router.
   *
   * @param lastTicket the highest ticket that any task of this router had given out
   */
  public Router(Shape shape, Store<Route> routes, Output out, Counts counts, long lastTicket) {
    this.shape = shape;
    this.routes = routes;
    this.out = out;
    this.counts = counts;
    this.lastTicket = lastTicket;
  }

  /**
   * Takes a new or changed row.
   *
   * @param targets its foreign key in each slot; null where that is NULL or the key is shared
   */
  public void upsert(Key key, byte[] row, Key[] targets, long now) {
    Route old = routes.get(key);
    long[] tickets = old == null ? new long[targets.length] : old.tickets().clone();
    for (int slot = 0; slot < targets.length; slot++) {
      if (Objects.equals(old == null ? null : old.targets()[slot], targets[slot])) {
        continue;
      }
      leave(key, old, slot, Subscription.Action.REMOVE);
      tickets[slot] = targets[slot] == null ? Driving.NO_TICKET : ++lastTicket;
      if (targets[slot] != null) {
        out.toLink(
            slot, new Subscription(Subscription.Action.ADD, targets[slot], key, tickets[slot]));
      }
    }
    if (shape.retires() || old == null || !Arrays.equals(tickets, old.tickets())) {
      routes.put(key, new Route(targets, tickets, shape.retires() ? now : 0));
    }
    if (shape.retires() && old == null) {
      out.wakeAt(key, now + shape.ttlMillis());
    }
    out.toAssembler(new Driving(Driving.Action.UPSERT, key, row, tickets));
  }

  /** The delete goes on even if the row is unknown here, since it may have retired. */
  public void delete(Key key, byte[] row) {
    Route old = routes.get(key);
    if (old != null) {
      forget(key, old, Subscription.Action.REMOVE);
    }
    out.toAssembler(Driving.delete(key, row));
  }

  /**
   * Retires the row if it has been idle for the TTL, and otherwise asks to be woken again.
   *
   * @param loadedAt when the first snapshot was in, or {@link #LOADING}
   */
  public void wake(Key key, long now, long loadedAt) {
    Route route = routes.get(key);
    if (route == null) {
      return;
    }
    long due = Math.max(route.changedAt(), Math.min(loadedAt, now)) + shape.ttlMillis();
    if (due > now) {
      out.wakeAt(key, due);
    } else if (++dueSinceBarrier > RETIREMENTS_PER_CHECKPOINT) {
      out.wakeAt(key, now + dueSinceBarrier / DEFERRED_PER_MILLI);
    } else {
      forget(key, route, Subscription.Action.RETIRE);
      out.toAssembler(new Driving(Driving.Action.RETIRE, key, null, new long[0]));
      counts.add(Counts.Of.RETIRED, 1);
    }
  }

  /** Returns the ticket that the checkpoint must hold. */
  public long barrier() {
    dueSinceBarrier = 0;
    return lastTicket;
  }

  private void forget(Key key, Route route, Subscription.Action action) {
    for (int slot = 0; slot < route.targets().length; slot++) {
      leave(key, route, slot, action);
    }
    routes.put(key, null);
  }

  private void leave(Key key, Route route, int slot, Subscription.Action action) {
    if (route != null && route.targets()[slot] != null) {
      out.toLink(slot, new Subscription(action, route.targets()[slot], key, route.tickets()[slot]));
    }
  }
}
