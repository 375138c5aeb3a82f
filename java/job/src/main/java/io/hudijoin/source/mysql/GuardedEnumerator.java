package io.hudijoin.source.mysql;

import io.debezium.jdbc.JdbcConnection;
import io.debezium.relational.TableId;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.binlog.BinlogSplits;
import io.hudijoin.source.mysql.binlog.Failover;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.debezium.DebeziumUtils;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlHybridSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.HybridPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsStateSerializer;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.enumerator.MySqlSourceEnumerator;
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
 *
 * <p>Small tables are read first. They are mostly the looked-up ones, so a wide row is written once
 * and not again for each partner that comes later.
 */
final class GuardedEnumerator implements SplitEnumerator<MySqlSplit, GuardedEnumerator.State> {
  /** {@code origin} is null once a reader has it. */
  record State(MySqlBinlogSplit origin, PendingSplitsState chunks) {}

  /**
   * What a reader is about to fail with, so that the enumerator can fail the job with it.
   *
   * <p>Flink keeps one cause for a task. An event that reaches the task while it closes is lost,
   * and that loss then becomes the cause. It can do so at every restart, and the job would never
   * learn that it needs another plan.
   */
  record Refused(Refusal refusal) implements SourceEvent {}

  private static final long ADDRESS_CHECK_MILLIS = 15_000;

  private final GuardedSource source;
  private final SplitEnumeratorContext<MySqlSplit> context;
  private final State saved;
  private SplitEnumerator<MySqlSplit, PendingSplitsState> enumerator;
  private MySqlBinlogSplit origin;

  /** {@code saved} is null for a new source. */
  GuardedEnumerator(GuardedSource source, SplitEnumeratorContext<MySqlSplit> context, State saved) {
    this.source = source;
    this.context = startingAtOrigin(context);
    this.saved = saved;
  }

  /**
   * A context that assigns the origin in place of the enumerator's own binlog split. When the
   * snapshot is read it asks for a checkpoint, which its last rows and the binlog wait for.
   */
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
                arguments[0] = BinlogSplits.afterSnapshot(origin);
              } else if (method.getName().equals("setIsProcessingBacklog")
                  && arguments[0].equals(false)) {
                source.checkpoint().make();
              }
              try {
                return method.invoke(context, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  /** All that may wait for MySQL is done here, on the enumerator's own thread. */
  @Override
  public void start() {
    MySqlSource<Captured> cdc = source.unguarded();
    if (saved == null) {
      Selection selection = new Selection(source.spec());
      try {
        enumerator =
            smallTablesFirst(cdc.getConfigFactory().createConfig(0, "enumerator"), selection);
        origin = new BinlogSplits(selection).origin(cdc.getConfigFactory().createConfig(0));
      } catch (SQLException | IOException e) {
        ExceptionUtils.rethrow(e);
      }
    } else {
      enumerator = cdc.restoreEnumerator(context, saved.chunks);
      origin = saved.origin;
      if (origin != null) {
        source.requireAvailable(origin.getStartingOffset());
      }
    }
    enumerator.start();
    context.callAsync(
        source::answeringUuid, this::requireSameServer, ADDRESS_CHECK_MILLIS, ADDRESS_CHECK_MILLIS);
  }

  private MySqlSourceEnumerator smallTablesFirst(MySqlSourceConfig config, Selection selection)
      throws SQLException {
    Function<TableId, Long> size =
        id -> selection.streams(DebeziumTableStub.name(id)).mapToLong(source.sizes()::get).sum();
    try (JdbcConnection jdbc = DebeziumUtils.openJdbcConnection(config)) {
      List<TableId> tables = new ArrayList<>(DebeziumUtils.discoverCapturedTables(jdbc, config));
      Map<TableId, Long> sizes = new HashMap<>();
      tables.forEach(id -> sizes.computeIfAbsent(id, size));
      tables.sort(Comparator.comparing(sizes::get));
      boolean caseSensitive = DebeziumUtils.isTableIdCaseSensitive(jdbc);
      MySqlHybridSplitAssigner assigner =
          new MySqlHybridSplitAssigner(
              config, context.currentParallelism(), tables, caseSensitive, context);
      return new MySqlSourceEnumerator(context, config, assigner, source.getBoundedness());
    }
  }

  /** When a name moves to a new primary, a connection to the old one may stay open and silent. */
  private void requireSameServer(String uuid, Throwable none) {
    if (uuid != null) {
      Failover.requireNone(source.login(), source.spec().primary(), uuid);
    }
  }

  @Override
  public State snapshotState(long checkpoint) throws Exception {
    PendingSplitsState chunks = enumerator.snapshotState(checkpoint);
    boolean handedOver = ((HybridPendingSplitsState) chunks).isBinlogSplitAssigned();
    if (!handedOver) {
      source.post(origin.getStartingOffset());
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
    if (event instanceof Refused refused) {
      throw refused.refusal();
    }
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
