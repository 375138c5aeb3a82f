package io.hudijoin.source.mysql;

import io.hudijoin.source.mysql.binlog.Bookmark;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.HybridPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsStateSerializer;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.ExceptionUtils;

/**
 * Flink CDC's enumerator, except that the binlog is read from an origin before the snapshot. Flink
 * CDC would start at the earliest chunk with the layouts of the last, and misread DDL in between.
 */
final class GuardedEnumerator implements SplitEnumerator<MySqlSplit, GuardedEnumerator.State> {
  /** {@code origin} is null once a reader has it. */
  record State(MySqlBinlogSplit origin, PendingSplitsState chunks) {}

  private final Supplier<SplitEnumerator<MySqlSplit, PendingSplitsState>> create;
  private final Callable<MySqlBinlogSplit> findOrigin;
  private final Bookmark bookmark;
  private SplitEnumerator<MySqlSplit, PendingSplitsState> enumerator;
  private MySqlBinlogSplit origin;

  /** Both functions may wait for MySQL, so they are called on the enumerator's own thread. */
  GuardedEnumerator(
      SplitEnumeratorContext<MySqlSplit> context,
      Function<SplitEnumeratorContext<MySqlSplit>, SplitEnumerator<MySqlSplit, PendingSplitsState>>
          create,
      Callable<MySqlBinlogSplit> findOrigin,
      Bookmark bookmark) {
    this.create = () -> create.apply(startingAtOrigin(context));
    this.findOrigin = findOrigin;
    this.bookmark = bookmark;
  }

  /** A context that assigns the origin in place of the enumerator's own binlog split. */
  @SuppressWarnings("unchecked")
  private SplitEnumeratorContext<MySqlSplit> startingAtOrigin(
      SplitEnumeratorContext<MySqlSplit> context) {
    return (SplitEnumeratorContext<MySqlSplit>)
        Proxy.newProxyInstance(
            GuardedEnumerator.class.getClassLoader(),
            new Class<?>[] {SplitEnumeratorContext.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("assignSplit")
                  && arguments[0] instanceof MySqlBinlogSplit) {
                arguments[0] = Objects.requireNonNull(origin);
              }
              try {
                return method.invoke(context, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  @Override
  public void start() {
    enumerator = create.get();
    try {
      origin = findOrigin.call();
    } catch (Exception e) {
      ExceptionUtils.rethrow(e);
    }
    enumerator.start();
  }

  @Override
  public State snapshotState(long checkpoint) throws Exception {
    PendingSplitsState chunks = enumerator.snapshotState(checkpoint);
    boolean handedOver = ((HybridPendingSplitsState) chunks).isBinlogSplitAssigned();
    if (!handedOver) {
      bookmark.post(origin.getStartingOffset());
    }
    return new State(handedOver ? null : origin, chunks);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    enumerator.notifyCheckpointComplete(checkpoint);
  }

  @Override
  public void handleSplitRequest(int subtask, String host) {
    enumerator.handleSplitRequest(subtask, host);
  }

  @Override
  public void addSplitsBack(List<MySqlSplit> splits, int subtask) {
    enumerator.addSplitsBack(splits, subtask);
  }

  @Override
  public void addReader(int subtask) {
    enumerator.addReader(subtask);
  }

  @Override
  public void handleSourceEvent(int subtask, SourceEvent event) {
    enumerator.handleSourceEvent(subtask, event);
  }

  @Override
  public void close() throws IOException {
    if (enumerator != null) {
      enumerator.close();
    }
  }

  /** The stored form. */
  static final class Format implements SimpleVersionedSerializer<State> {
    private final PendingSplitsStateSerializer chunks =
        new PendingSplitsStateSerializer(MySqlSplitSerializer.INSTANCE);

    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(State state) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(1024);
      SimpleVersionedSerialization.writeVersionAndSerializeList(
          MySqlSplitSerializer.INSTANCE, Stream.<MySqlSplit>ofNullable(state.origin).toList(), out);
      SimpleVersionedSerialization.writeVersionAndSerialize(chunks, state.chunks, out);
      return out.getCopyOfBuffer();
    }

    @Override
    public State deserialize(int version, byte[] bytes) throws IOException {
      DataInputDeserializer in = new DataInputDeserializer(bytes);
      List<MySqlSplit> origin =
          SimpleVersionedSerialization.readVersionAndDeserializeList(
              MySqlSplitSerializer.INSTANCE, in);
      return new State(
          origin.isEmpty() ? null : origin.get(0).asBinlogSplit(),
          SimpleVersionedSerialization.readVersionAndDeSerialize(chunks, in));
    }
  }
}
