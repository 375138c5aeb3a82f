package io.hudijoin.join.flink;

import io.hudijoin.join.Counts;
import io.hudijoin.join.Key;
import io.hudijoin.join.Store;
import io.hudijoin.progress.Note;
import io.hudijoin.progress.Tally;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * What the rules need, and Flink gives a function only while it handles a record: the state of any
 * key of the task, and the output. A flush before a barrier has no record.
 */
final class TaskAccess<O> implements Counts {
  private final KeyContext keys;
  private final Output<StreamRecord<O>> output;
  private final long[] counts = new long[Counts.Of.values().length];

  TaskAccess(KeyContext keys, Output<StreamRecord<O>> output) {
    this.keys = keys;
    this.output = output;
  }

  /** Reads the state of a key. */
  <T> T get(Key key, SupplierWithException<T, Exception> access) {
    if (!key.equals(keys.getCurrentKey())) {
      keys.setCurrentKey(key);
    }
    try {
      return access.get();
    } catch (Exception e) {
      throw new FlinkRuntimeException(e);
    }
  }

  /** Changes the state of a key. */
  void run(Key key, ThrowingRunnable<Exception> access) {
    get(
        key,
        () -> {
          access.run();
          return null;
        });
  }

  <V> Store<V> store(ValueState<V> state) {
    return new Store<>() {
      @Override
      public V get(Key key) {
        return TaskAccess.this.get(key, state::value);
      }

      @Override
      public void put(Key key, V value) {
        run(key, () -> state.update(value));
      }
    };
  }

  void emit(O value) {
    output.collect(new StreamRecord<>(value));
  }

  <T> void emit(OutputTag<T> tag, T value) {
    output.collect(tag, new StreamRecord<>(value));
  }

  @Override
  public void add(Counts.Of what, long delta) {
    counts[what.ordinal()] += delta;
  }

  /** Must run ahead of each barrier. */
  void sendCounts() {
    Map<String, Long> named = new HashMap<>();
    for (Counts.Of what : Counts.Of.values()) {
      named.put(what.name().toLowerCase(Locale.ROOT), counts[what.ordinal()]);
    }
    Arrays.fill(counts, 0);
    emit(Tally.TAG, new Tally(Note.IN_SNAPSHOT, named));
  }
}
