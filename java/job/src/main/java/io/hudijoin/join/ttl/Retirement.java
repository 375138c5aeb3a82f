package io.hudijoin.join.ttl;

import io.hudijoin.codec.CountCodec;
import io.hudijoin.join.foreignkey.StarShape;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Rules;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Decides when an entry may be forgotten: once it has been idle for the TTL, counted from the end
 * of the first snapshot, and every repair is sure to read its last change from the mirror. So a row
 * from a mirror is never older than the stream for a key that has no entry.
 */
public final class Retirement implements Rules {
  /** The assembler holds each retirement on the heap until the barrier, so they are rationed. */
  private static final int PER_CHECKPOINT = 100_000;

  private static final int DEFERRED_PER_MILLI = 10;
  private static final long BRIEF_MILLIS = 60_000;
  private static final long LEAST_PAUSE_MILLIS = 250;
  private static final long MOST_PAUSE_MILLIS = 10_000;
  private static final long LOADING = Long.MAX_VALUE;

  private final Host host;
  private final StarShape shape;
  private final long ttl;
  private final BiConsumer<Key, Long> wakeAt;

  private long loadedAt;
  private long horizon;
  private long dueSinceBarrier;

  /** {@code wake} is called for a key whenever it is worth asking {@link #isDue}. */
  public Retirement(Host host, StarShape shape, long ttl, Consumer<Key> wake) {
    this.host = host;
    this.shape = shape;
    this.ttl = ttl;
    wakeAt = host.timers(wake);
    List<Long> restored = host.carried("loaded-at", CountCodec.class, () -> List.of(loadedAt));
    loadedAt = restored.stream().reduce(LOADING, Math::min);
    horizon = shape.repairs() ? 0 : Long.MAX_VALUE;
  }

  public Age now() {
    return new Age(host.now(), host.epoch());
  }

  /** For an entry that stands for no recent row, and so need not stay for a whole TTL. */
  public Age brief() {
    return new Age(Math.max(0, host.now() - Math.max(0, ttl - BRIEF_MILLIS)), host.epoch());
  }

  public void watch(Key key, Age age) {
    wakeAt.accept(key, age.idleSince() + ttl);
  }

  /** The time is rounded, so that many requests for one key make one timer. */
  public void lookAgainSoon(Key key) {
    long pause = Math.min(Math.max(ttl / 4, LEAST_PAUSE_MILLIS), MOST_PAUSE_MILLIS);
    wakeAt.accept(key, (host.now() / pause + 1) * pause);
  }

  /** If it is not, the key is woken again. */
  public boolean isDue(Key key, Age age) {
    long now = host.now();
    long due = Math.max(age.idleSince(), Math.min(loadedAt, now)) + ttl;
    if (due > now) {
      wakeAt.accept(key, due);
    } else if (age.epoch() >= horizon) {
      lookAgainSoon(key);
    } else if (++dueSinceBarrier > PER_CHECKPOINT) {
      wakeAt.accept(key, now + dueSinceBarrier / DEFERRED_PER_MILLI);
    } else {
      return true;
    }
    return false;
  }

  @Override
  public void barrier(long checkpoint) {
    dueSinceBarrier = 0;
  }

  @Override
  public void completed(long checkpoint) {
    if (loadedAt == LOADING && shape.firstLoad().poll()) {
      loadedAt = host.now();
    }
    horizon = Math.max(horizon, shape.horizon());
  }
}
