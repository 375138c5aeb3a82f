package io.hudijoin.join;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * After a flush, the last reply that each subscriber was sent holds the current looked-up row. A
 * row that changes many times between flushes is sent out once, and one whose taken columns stay
 * the same is not sent at all.
 */
public final class Link {
  private static final int MAX_CHANGED = 10_000;

  /** The driving rows that refer to each looked-up key, with their tickets. */
  public interface Subscribers {
    void add(Key target, Key subscriber, long ticket);

    void remove(Key target, Key subscriber);

    Iterable<Map.Entry<Key, Long>> of(Key target);
  }

  private final int slot;
  private final Store<Target> targets;
  private final Subscribers subscribers;
  private final Consumer<Reply> out;
  private final Counts counts;
  private final Set<Key> changed = new TreeSet<>();

  public Link(
      int slot,
      Store<Target> targets,
      Subscribers subscribers,
      Consumer<Reply> out,
      Counts counts) {
    this.slot = slot;
    this.targets = targets;
    this.subscribers = subscribers;
    this.out = out;
    this.counts = counts;
  }

  public void accept(Subscription change) {
    Key key = change.target();
    switch (change.action()) {
      case ADD -> {
        subscribers.add(key, change.subscriber(), change.ticket());
        reply(change.subscriber(), change.ticket(), target(key));
      }
      // Silent: a "no row" from here could overtake the reply of the row's next link.
      case REMOVE -> subscribers.remove(key, change.subscriber());
      case RETIRE -> {
        Target target = target(key);
        subscribers.remove(key, change.subscriber());
        targets.put(key, new Target(target.holders(), target.retired() + 1, target.stale()));
        if (changed.contains(key)) {
          reply(change.subscriber(), change.ticket(), target);
        }
      }
    }
  }

  public void accept(Claim claim) {
    Target old = target(claim.target());
    Target next = old.with(claim);
    if (!Arrays.equals(old.columns(), next.columns())) {
      changed.add(claim.target());
      counts.add(Counts.Of.STALE, old.retired());
      next = new Target(next.holders(), 0, old.stale() + old.retired());
    }
    targets.put(claim.target(), next.isEmpty() ? null : next);
    if (changed.size() >= MAX_CHANGED) {
      flush();
    }
  }

  /** Must run before each barrier, and may run at any time. */
  public void flush() {
    for (Key key : changed) {
      Target target = target(key);
      for (Map.Entry<Key, Long> subscriber : subscribers.of(key)) {
        reply(subscriber.getKey(), subscriber.getValue(), target);
      }
    }
    changed.clear();
  }

  private Target target(Key key) {
    return Objects.requireNonNullElse(targets.get(key), Target.UNKNOWN);
  }

  private void reply(Key subscriber, long ticket, Target target) {
    out.accept(new Reply(subscriber, slot, ticket, target.columns()));
  }
}
