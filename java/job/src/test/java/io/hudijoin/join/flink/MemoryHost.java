package io.hudijoin.join.flink;

import io.hudijoin.codec.Codec;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import io.hudijoin.operator.rules.KeyedValues;
import io.hudijoin.operator.rules.Port;
import io.hudijoin.progress.CounterUpdate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.util.function.CheckedSupplier;

/** A task's state on the heap. Every value and message passes through its codec. */
final class MemoryHost implements Host {
  /** {@code item} is null but on a map. */
  record Address(String name, Key key, Key item) {}

  record Timer(long time, Key key) {}

  /** What a checkpoint holds of all tasks of one operator. */
  record Saved(Map<Address, Object> keyed, Map<String, List<Object>> carried, List<Timer> timers) {
    Saved() {
      this(new HashMap<>(), new HashMap<>(), new ArrayList<>());
    }
  }

  /** What a task shares with the rest of the job. */
  record Outside(Random random, LongSupplier clock, BiConsumer<String, Object> emit) {}

  private final Outside outside;
  private final int task;
  private final int tasks;
  private final Saved restored;
  private final Map<Address, Object> keyed = new HashMap<>();
  private final Map<String, Supplier<? extends List<?>>> carried = new HashMap<>();
  private final NavigableSet<Timer> timers =
      new TreeSet<>(Comparator.comparing(Timer::time).thenComparing(Timer::key));
  private final Map<String, Long> counts = new HashMap<>();
  private Consumer<Key> wake;
  private long epoch;
  private long pendingSince = Long.MAX_VALUE;

  MemoryHost(Outside outside, int task, int tasks, Saved restored, long epoch) {
    this.outside = outside;
    this.task = task;
    this.tasks = tasks;
    this.restored = restored;
    this.epoch = epoch;
    keyed.putAll(restored.keyed);
    keyed.keySet().removeIf(address -> !owns(address.key));
    restored.timers.stream().filter(timer -> owns(timer.key)).forEach(timers::add);
  }

  static int owner(Key key, int tasks) {
    return KeyGroupRangeAssignment.assignKeyToParallelOperator(key, 128, tasks);
  }

  /** Adds this task's state to the operator's, once the rules have had the barrier. */
  CounterUpdate pass(long checkpoint, Saved to) {
    to.keyed.putAll(keyed);
    to.timers.addAll(timers);
    carried.forEach(
        (name, values) ->
            to.carried.computeIfAbsent(name, any -> new ArrayList<>()).addAll(values.get()));
    CounterUpdate tally = new CounterUpdate(pendingSince, Map.copyOf(counts));
    counts.clear();
    pendingSince = Long.MAX_VALUE;
    epoch = checkpoint;
    return tally;
  }

  void fireTimer() {
    if (!timers.isEmpty() && timers.first().time <= now()) {
      wake.accept(timers.pollFirst().key);
    }
  }

  @Override
  public <V> KeyedValues<V> values(String name, Class<? extends Codec<V>> format) {
    KeyedMap<V> map = map(name, format);
    return new KeyedValues<>() {
      @Override
      public V get(Key key) {
        return map.get(key, null);
      }

      @Override
      public void put(Key key, V value) {
        map.put(key, null, value);
      }
    };
  }

  @Override
  public <V> KeyedMap<V> map(String name, Class<? extends Codec<V>> format) {
    return new KeyedMap<>() {
      @Override
      public V get(Key key, Key item) {
        return copy(format, keyed.get(new Address(name, key, item)));
      }

      @Override
      public void put(Key key, Key item, V value) {
        keyed.compute(new Address(name, key, item), (address, old) -> copy(format, value));
      }

      /** Half of all cursors see items that are added later, and half do not. */
      @Override
      public Cursor<V> items(Key key) {
        Set<Address> first = Set.copyOf(keyed.keySet());
        boolean live = outside.random.nextBoolean();
        Key[] last = {new Key(new byte[0])};
        return () ->
            keyed.keySet().stream()
                .filter(at -> at.name.equals(name) && at.key.equals(key))
                .filter(at -> at.item.compareTo(last[0]) > 0 && (live || first.contains(at)))
                .map(Address::item)
                .min(Key::compareTo)
                .map(
                    item -> {
                      last[0] = item;
                      return Map.entry(item, get(key, item));
                    })
                .orElse(null);
      }
    };
  }

  @Override
  public <V> List<V> carried(String name, Class<? extends Codec<V>> format, Supplier<List<V>> now) {
    carried.put(name, now);
    return restored.carried.getOrDefault(name, List.of()).stream()
        .map(value -> copy(format, value))
        .toList();
  }

  @Override
  public BiConsumer<Key, Long> timers(Consumer<Key> onTime) {
    wake = onTime;
    return (key, time) -> timers.add(new Timer(time, key));
  }

  @Override
  public <T> void emit(Port<T> port, T message) {
    outside.emit.accept(port.name(), copy(port.format(), message));
  }

  @Override
  public void count(Count what, long delta) {
    counts.merge(what.label(), delta, Long::sum);
  }

  @Override
  public void pendingSince(long since) {
    pendingSince = Math.min(pendingSince, since);
  }

  @Override
  public long epoch() {
    return epoch;
  }

  @Override
  public long now() {
    return outside.clock.getAsLong();
  }

  @Override
  public int task() {
    return task;
  }

  @Override
  public boolean owns(Key key) {
    return owner(key, tasks) == task;
  }

  private static <V> V copy(Class<? extends Codec<V>> format, Object value) {
    return value == null
        ? null
        : CheckedSupplier.unchecked(
                () -> {
                  Codec<V> codec = format.getConstructor().newInstance();
                  DataOutputSerializer out = new DataOutputSerializer(64);
                  codec.write(codec.type().cast(value), out);
                  return codec.read(new DataInputDeserializer(out.getCopyOfBuffer()));
                })
            .get();
  }
}
