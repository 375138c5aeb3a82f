package io.hudijoin.operator;

import io.hudijoin.operator.rules.Key;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingRunnable;

/** Reaches the state of any key of a task. */
public record KeyedAccess(KeyContext keys) {
  <T> T get(Key key, SupplierWithException<T, Exception> access) {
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

  public static <T> T unchecked(SupplierWithException<T, Exception> access) {
    try {
      return access.get();
    } catch (Exception e) {
      throw new FlinkRuntimeException(e);
    }
  }
}
