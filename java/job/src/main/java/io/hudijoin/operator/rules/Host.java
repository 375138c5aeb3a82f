package io.hudijoin.operator.rules;

import io.hudijoin.codec.Codec;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One parallel task, as the rules see it. Flink is the host in a job, and tests are their own.
 *
 * <p>State is found again by its name, so a name never changes.
 */
public interface Host {
  <V> KeyedValues<V> values(String name, Class<? extends Codec<V>> format);

  <V> KeyedMap<V> map(String name, Class<? extends Codec<V>> format);

  /**
   * State that belongs to no key. Each checkpoint saves what {@code now} gives once the rules have
   * had its barrier. Returns what all tasks saved in the one that was restored.
   */
  <V> List<V> carried(String name, Class<? extends Codec<V>> format, Supplier<List<V>> now);

  /** Returns what asks for {@code wake} to be called at a time. Checkpoints hold the requests. */
  BiConsumer<Key, Long> timers(Consumer<Key> wake);

  <T> void emit(Port<T> port, T message);

  void count(Count what, long delta);

  /** Says, at a barrier, that work which arose in that epoch is not done. */
  void pendingSince(long epoch);

  /**
   * The last barrier that this task has passed, or the checkpoint that it was restored from. What
   * happens in an epoch is part of every completed checkpoint with a higher number.
   */
  long epoch();

  long now();

  int task();

  boolean owns(Key key);
}
