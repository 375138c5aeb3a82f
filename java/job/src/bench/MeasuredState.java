package io.hudijoin.bench;

import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendFactory;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackendFactory;
import org.apache.flink.state.rocksdb.RocksDBKeyedStateBackend;
import org.apache.flink.state.rocksdb.RocksDBKeyedStateBackend.RocksDbKvStateInfo;
import org.rocksdb.RocksDB;

/**
 * Flink's RocksDB backend as it is, but with each database remembered, to be measured at the end.
 */
public final class MeasuredState implements StateBackendFactory<StateBackend> {
  private static final List<RocksDBKeyedStateBackend<?>> MADE = new CopyOnWriteArrayList<>();

  @Override
  public StateBackend createFromConfig(ReadableConfig settings, ClassLoader loader) {
    StateBackend plain =
        new EmbeddedRocksDBStateBackendFactory().createFromConfig(settings, loader);
    return (StateBackend)
        Proxy.newProxyInstance(
            loader,
            new Class<?>[] {StateBackend.class},
            (proxy, method, arguments) -> {
              Object result = method.invoke(plain, arguments);
              if (result instanceof RocksDBKeyedStateBackend<?> keyed) {
                MADE.add(keyed);
              }
              return result;
            });
  }

  /** The size of all files after a full compaction. */
  static long bytes() throws Exception {
    long bytes = 0;
    for (RocksDBKeyedStateBackend<?> backend : MADE) {
      RocksDB database = field(backend, "db");
      Map<String, RocksDbKvStateInfo> states = field(backend, "kvStateInformation");
      for (RocksDbKvStateInfo state : states.values()) {
        database.compactRange(state.columnFamilyHandle);
        bytes += database.getLongProperty(state.columnFamilyHandle, "rocksdb.live-sst-files-size");
      }
    }
    return bytes;
  }

  @SuppressWarnings("unchecked")
  private static <T> T field(Object backend, String name) throws ReflectiveOperationException {
    Field field = RocksDBKeyedStateBackend.class.getDeclaredField(name);
    field.setAccessible(true);
    return (T) field.get(backend);
  }
}
