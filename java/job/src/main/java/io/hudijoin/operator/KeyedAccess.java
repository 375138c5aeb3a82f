package io.hudijoin.operator;

import io.hudijoin.operator.rules.Key;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.apache.flink.util.function.CheckedSupplier;
import org.apache.flink.util.function.ThrowingRunnable;

/** Reaches the state of any key of a task. */
public record KeyedAccess(KeyContext keys) {
  <T> T get(Key key, CheckedSupplier<T> access) {
    if (!key.equals(keys.getCurrentKey())) {
      keys.setCurrentKey(key);
    }
    return unchecked(access);
  }

  void run(Key key, ThrowingRunnable<Exception> access) {
    get(
        key,
        () -> {
          access.run();
          return null;
        });
  }

  public static <T> T unchecked(CheckedSupplier<T> access) {
    return CheckedSupplier.unchecked(access).get();
  }
}
