package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.CountCodec;
import io.hudijoin.join.Claim;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.Ports;
import io.hudijoin.join.foreignkey.LookupEntry.Knowledge;
import io.hudijoin.join.ttl.Age;
import io.hudijoin.join.ttl.Retirement;
import io.hudijoin.join.ttl.StaleLog;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import io.hudijoin.operator.rules.KeyedValues;
import io.hudijoin.operator.rules.Rules;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Once its fan-outs are done, the last reply that each subscriber was sent holds the current
 * looked-up row, and every change that a retired subscriber missed is counted and logged. A row
 * whose taken columns stay the same is not sent again.
 *
 * <p>Where looked-up rows retire, a key without state may be absent or forgotten. Keys above the
 * highest that was ever forgotten are absent, so rising ids cost no repair. For the others the
 * mirror is asked.
 */
public final class LookupSide implements Rules.Two<Subscription, Claim> {
  private final Host host;
  private final StarShape shape;
  private final int slot;
  private final KeyedValues<LookupEntry> targets;
  private final KeyedMap<Long> subscribers;
  private final FanOuts fanOuts;
  private final StaleLog.Writer log;
  private final Retirement retirement;

  private Key highestForgotten;

  public LookupSide(Host host, StarShape shape, int slot, FanOuts.Pace pace) {
    this.host = host;
    this.shape = shape;
    this.slot = slot;
    targets = host.values("targets", LookupEntry.Format.class);
    subscribers = host.map("subscribers", CountCodec.class);
    fanOuts = new FanOuts(host, pace, Replies::new);
    log = shape.repairs() ? shape.log().new Writer(host, slot) : null;
    long ttl = shape.slots().get(slot).ttlMillis();
    retirement = ttl > 0 ? new Retirement(host, shape, ttl, this::wake) : null;
    Supplier<List<Key>> highest = () -> Stream.ofNullable(highestForgotten).toList();
    List<Key> restored = host.carried("highest-forgotten", Key.Format.class, highest);
    highestForgotten = restored.stream().max(Key::compareTo).orElse(null);
  }

  @Override
  public void first(Subscription change) {
    Key key = change.target();
    boolean adds = change.action() == Subscription.Action.ADD;
    subscribers.put(key, change.subscriber(), adds ? change.ticket() : null);
    switch (change.action()) {
      case ADD -> reply(change.subscriber(), change.ticket(), subscribed(key));
      // Silent: a "no row" from here could overtake the reply of the row's next look-up side.
      case REMOVE -> {}
      case RETIRE -> retire(change);
    }
    if (!adds && retirement != null) {
      retirement.lookAgainSoon(key);
    }
  }

  @Override
  public void second(Claim claim) {
    Key key = claim.target();
    LookupEntry stored = targets.get(key);
    if (claim.covers() > 0) {
      refill(claim, stored);
      return;
    }
    LookupEntry old = stored == null ? withoutState(key) : stored;
    List<LookupEntry.Holder> holders = old.holdersAfter(claim);
    Knowledge knowledge = Knowledge.SURE;
    if (old.knowledge() != Knowledge.SURE && !shape.slots().get(slot).exact()) {
      knowledge = holders.isEmpty() ? Knowledge.ASKING : Knowledge.DOUBTED;
    }
    LookupEntry next = new LookupEntry(holders, knowledge, old.retired(), age());
    boolean differs = !Arrays.equals(old.columns(), next.columns());
    // Retired rows may hold another value than the one that a mirror gave us.
    if (differs || old.knowledge() != Knowledge.SURE) {
      stale(key, old.retired());
      next = new LookupEntry(holders, knowledge, 0, next.age());
    }
    host.count(Count.CONTESTED, next.contested() - old.contested());
    keep(key, stored, next);
    if (differs) {
      fanOuts.request(FanOuts.Due.of(key));
    }
  }

  @Override
  public Stream<Rules> parts() {
    return Stream.of(fanOuts, log, retirement).filter(Objects::nonNull);
  }

  /** A key with subscribers keeps its state, or it would come to look forgotten. */
  private LookupEntry subscribed(Key key) {
    LookupEntry target = targets.get(key);
    if (target == null && retirement != null) {
      target = withoutState(key);
      keep(key, null, target);
    }
    return target == null ? LookupEntry.ABSENT : target;
  }

  private void retire(Subscription change) {
    Key key = change.target();
    LookupEntry target = target(key);
    if (fanOuts.isPending(FanOuts.Due.of(key))) {
      reply(change.subscriber(), change.ticket(), target);
    }
    if (target.isAsking()) {
      // The row was being held, so its wide row is behind already.
      stale(key, 1);
    } else {
      long retired = target.retired() + 1;
      targets.put(
          key, new LookupEntry(target.holders(), target.knowledge(), retired, target.age()));
    }
  }

  /** A mirror that lacks the last claim does not answer the question that the claim raised. */
  private void refill(Claim claim, LookupEntry old) {
    if (old != null && old.isAsking() && old.age().epoch() < claim.covers()) {
      targets.put(
          claim.target(),
          new LookupEntry(old.holdersAfter(claim), Knowledge.DOUBTED, old.retired(), age()));
      host.count(Count.REPAIRED, claim.columns() == null ? 0 : 1);
      fanOuts.request(FanOuts.Due.of(claim.target()));
    }
  }

  private void wake(Key key) {
    LookupEntry target = targets.get(key);
    if (target == null || subscribers.items(key).next() != null) {
      return;
    }
    if (retirement.isDue(key, target.age())) {
      targets.put(key, null);
      host.count(Count.RETIRED, target.holders().size());
      host.count(Count.CONTESTED, -target.contested());
      if (!mayBeForgotten(key)) {
        highestForgotten = key;
      }
    }
  }

  /** The count of a forgotten key's retired subscribers is lost, so one is assumed. */
  private LookupEntry withoutState(Key key) {
    return mayBeForgotten(key)
        ? new LookupEntry(List.of(), Knowledge.ASKING, shape.retires() ? 1 : 0, age())
        : new LookupEntry(List.of(), Knowledge.SURE, 0, age());
  }

  private boolean mayBeForgotten(Key key) {
    return highestForgotten != null && key.compareTo(highestForgotten) <= 0;
  }

  private void keep(Key key, LookupEntry stored, LookupEntry target) {
    boolean empty = retirement == null && target.holders().isEmpty() && target.retired() == 0;
    targets.put(key, empty ? null : target);
    if (retirement != null && stored == null) {
      retirement.watch(key, target.age());
    }
    if (target.isAsking() && log != null) {
      log.add(new StaleLog.Entry(StaleLog.Need.PARTNER, slot, key, 0));
    }
  }

  private void stale(Key key, long rows) {
    host.count(Count.STALE, rows);
    if (rows > 0 && log != null) {
      log.add(new StaleLog.Entry(StaleLog.Need.DEPENDANTS, slot, key, rows));
    }
  }

  private Age age() {
    return retirement == null ? Age.NONE : retirement.now();
  }

  private LookupEntry target(Key key) {
    return Objects.requireNonNullElse(targets.get(key), LookupEntry.ABSENT);
  }

  private void reply(Key subscriber, long ticket, LookupEntry target) {
    host.emit(Ports.REPLIES, new Reply(subscriber, slot, ticket, target.columns()));
  }

  /** Tells a key's subscribers of its row. */
  private final class Replies extends FanOuts.Scan<Long> {
    Replies(FanOuts.Due due) {
      super(due, subscribers);
    }

    @Override
    protected BiConsumer<Key, Long> turn() {
      LookupEntry target = target(due.target());
      return (subscriber, ticket) -> reply(subscriber, ticket, target);
    }
  }
}
