package io.hudijoin.source.mysql.cascade.flink;

import io.hudijoin.source.mysql.cascade.Space;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.util.function.CheckedSupplier;
import org.apache.flink.util.function.FunctionWithException;

/** Each {@link Space} as a namespace of the current key's state. Writes wait on the heap. */
final class StateSpaces implements IntFunction<Space> {
  private static final long MOST_BYTES = 8L << 20;
  private static final int ENTRY_BYTES = 160;

  private final KeyedStateBackend<?> backend;
  private final MapStateDescriptor<byte[], byte[]> descriptor =
      new MapStateDescriptor<>(
          "cascade rows",
          BytePrimitiveArraySerializer.INSTANCE,
          BytePrimitiveArraySerializer.INSTANCE);
  private final Map<Integer, Buffered> spaces = new HashMap<>();
  private long bytes;

  StateSpaces(KeyedStateBackend<?> backend) {
    this.backend = backend;
  }

  @Override
  public Space apply(int number) {
    return spaces.computeIfAbsent(number, Buffered::new);
  }

  void flush() {
    spaces.values().forEach(Buffered::write);
    bytes = 0;
  }

  private final class Buffered implements Space {
    private final Integer number;
    private final Map<ByteBuffer, byte[]> unwritten = new HashMap<>();

    Buffered(int number) {
      this.number = number;
    }

    @Override
    public byte[] get(byte[] key) {
      byte[] value = unwritten.getOrDefault(ByteBuffer.wrap(key), key);
      return value != key ? value : use(state -> state.get(key));
    }

    @Override
    public void put(byte[] key, byte[] value) {
      unwritten.put(ByteBuffer.wrap(key), value);
      bytes += ENTRY_BYTES + key.length + (value == null ? 0 : value.length);
      if (bytes > MOST_BYTES) {
        flush();
      }
    }

    @Override
    public Iterator<byte[]> keys() {
      write();
      return use(state -> state.keys().iterator());
    }

    @Override
    public void clear() {
      unwritten.clear();
      use(
          state -> {
            state.clear();
            return null;
          });
    }

    private void write() {
      unwritten.forEach(
          (key, value) ->
              use(
                  state -> {
                    if (value == null) {
                      state.remove(key.array());
                    } else {
                      state.put(key.array(), value);
                    }
                    return null;
                  }));
      unwritten.clear();
    }

    private <T> T use(FunctionWithException<MapState<byte[], byte[]>, T, Exception> access) {
      CheckedSupplier<T> reached =
          () ->
              access.apply(backend.getPartitionedState(number, IntSerializer.INSTANCE, descriptor));
      return CheckedSupplier.unchecked(reached).get();
    }
  }
}
