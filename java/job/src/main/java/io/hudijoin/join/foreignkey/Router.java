package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.CountCodec;
import io.hudijoin.join.Ports;
import io.hudijoin.join.ttl.Age;
import io.hudijoin.join.ttl.Retirement;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedValues;
import io.hudijoin.operator.rules.Port;
import io.hudijoin.operator.rules.Rules;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Each driving row in state subscribes to exactly its non-NULL foreign keys, and the assembler is
 * told the ticket of each subscription. A row's tickets only ever rise, through deletes, restores
 * and rescaling, so a reply to an earlier subscription can always be told from the current one.
 *
 * <p>The router also retires idle rows, and takes a row from the mirror only if it knows nothing of
 * that key.
 */
public final class Router implements Rules.One<Arrival> {
  private final Host host;
  private final StarShape shape;
  private final KeyedValues<Route> routes;

  private final List<Port<Subscription>> lookupSides;
  private final Retirement retirement;
  private long lastTicket;

  public Router(Host host, StarShape shape) {
    this.host = host;
    this.shape = shape;
    routes = host.values("routes", Route.Format.class);
    List<Long> restored = host.carried("tickets", CountCodec.class, () -> List.of(lastTicket));
    lastTicket = restored.stream().reduce(0L, Math::max);
    lookupSides = IntStream.range(0, shape.slots().size()).mapToObj(Ports::subscriptions).toList();
    retirement =
        shape.retires() ? new Retirement(host, shape, shape.ttlMillis(), this::wake) : null;
  }

  @Override
  public void accept(Arrival change) {
    Route old = routes.get(change.key());
    switch (change.action()) {
      case UPSERT -> upsert(change, old, shape.retires() ? retirement.now() : Age.NONE);
      case DELETE -> delete(change, old);
      case REPAIR -> {
        if (old == null) {
          upsert(change, null, retirement.brief());
          host.count(Count.REPAIRED, 1);
        }
      }
    }
  }

  @Override
  public Stream<Rules> parts() {
    return Stream.ofNullable(retirement);
  }

  private void upsert(Arrival change, Route old, Age age) {
    Key key = change.key();
    Key[] targets = change.targets();
    boolean live = old != null && old.isLive();
    long[] tickets = live ? old.tickets().clone() : new long[targets.length];
    for (int slot = 0; slot < targets.length; slot++) {
      Key before = live ? old.targets()[slot] : null;
      if (!Objects.equals(before, targets[slot])) {
        send(Subscription.Action.REMOVE, slot, before, key, tickets[slot]);
        tickets[slot] = targets[slot] == null ? DrivingChange.NO_TICKET : ++lastTicket;
        send(Subscription.Action.ADD, slot, targets[slot], key, tickets[slot]);
      }
    }
    if (shape.retires() || !live || !Arrays.equals(tickets, old.tickets())) {
      keep(key, old, new Route(targets, tickets, age));
    }
    host.emit(
        Ports.DRIVING, new DrivingChange(DrivingChange.Action.UPSERT, key, change.row(), tickets));
  }

  /** The delete goes on even if the row is unknown here, since it may have retired. */
  private void delete(Arrival change, Route old) {
    if (old != null) {
      forget(change.key(), old, Subscription.Action.REMOVE);
    }
    if (shape.retires() && shape.repairs()) {
      keep(change.key(), old, Route.tombstone(retirement.brief()));
    }
    host.emit(Ports.DRIVING, DrivingChange.delete(change.key(), change.row()));
  }

  private void wake(Key key) {
    Route route = routes.get(key);
    if (route != null && retirement.isDue(key, route.age())) {
      forget(key, route, Subscription.Action.RETIRE);
      if (route.isLive()) {
        host.emit(
            Ports.DRIVING, new DrivingChange(DrivingChange.Action.RETIRE, key, null, new long[0]));
        host.count(Count.RETIRED, 1);
      }
    }
  }

  private void keep(Key key, Route old, Route route) {
    routes.put(key, route);
    if (shape.retires() && old == null) {
      retirement.watch(key, route.age());
    }
  }

  private void forget(Key key, Route route, Subscription.Action action) {
    for (int slot = 0; slot < route.targets().length; slot++) {
      send(action, slot, route.targets()[slot], key, route.tickets()[slot]);
    }
    routes.put(key, null);
  }

  private void send(Subscription.Action action, int slot, Key target, Key key, long ticket) {
    if (target != null) {
      host.emit(lookupSides.get(slot), new Subscription(action, target, key, ticket));
    }
  }
}
