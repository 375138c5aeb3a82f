package io.hudijoin.source.mysql.binlog;

import io.debezium.connector.base.ChangeEventQueue;
import io.debezium.connector.mysql.MySqlChangeRecordEmitter;
import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlOffsetContext;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.connector.mysql.MySqlTaskContext;
import io.debezium.data.Envelope.Operation;
import io.debezium.pipeline.ErrorHandler;
import io.debezium.pipeline.source.spi.ChangeEventSource.ChangeEventSourceContext;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.schema.SchemaChangeEvent;
import io.debezium.schema.SchemaChangeEvent.SchemaChangeEventType;
import io.debezium.util.Clock;
import io.hudijoin.description.Primary;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.cascade.flink.CascadeFeed;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import io.hudijoin.source.mysql.values.RowImages;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.cdc.connectors.mysql.debezium.dispatcher.EventDispatcherImpl;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.util.function.ThrowingRunnable;

/** Reads the binlog, and hands what a {@link BinlogFollower} makes of it to Flink CDC's queue. */
public class BinlogTask {
  private static final long QUEUE_BYTES = 32L << 20;

  private final MySqlConnectorConfig config;
  private final EventDispatcherImpl<TableId> dispatcher;
  private final ErrorHandler errors;
  private final MySqlTaskContext task;
  private final ServerLookups server;
  private final TableDefinitions layouts;
  private final BinlogOffset origin;
  private final BinlogCursor cursor;
  private final Primary primary;

  protected BinlogTask(
      MySqlConnectorConfig config,
      MySqlConnection connection,
      EventDispatcherImpl<TableId> dispatcher,
      ErrorHandler errors,
      MySqlTaskContext task,
      MySqlBinlogSplit split) {
    this.config = config;
    this.dispatcher = dispatcher;
    this.errors = errors;
    this.task = task;
    Selection selection = Selection.of(config.getConfig());
    server = new ServerLookups(connection::connection);
    layouts =
        new TableDefinitions(DebeziumTableStub.layouts(split.getTableSchemas()), selection, server);
    origin = split.getStartingOffset();
    cursor = new BinlogCursor(origin);
    primary = selection.spec().primary();
  }

  /** Flink CDC calls it on a thread of its own. */
  public void execute(
      ChangeEventSourceContext context, MySqlPartition partition, MySqlOffsetContext saved) {
    Binlog binlog = new Binlog(config, server, context::isRunning);
    Output output = new Output(context, partition, saved);
    BinlogFollower follower = new BinlogFollower(binlog, layouts, cursor, output);
    try (BinlogReader reader = cursor.resume(binlog, primary)) {
      output.start();
      for (Event event = reader.next(); event != null; event = reader.next()) {
        follower.accept(event);
        output.heartbeat(reader);
      }
      throw new IOException("MySQL closed the binlog connection");
    } catch (IOException | RuntimeException e) {
      if (context.isRunning()) {
        errors.setProducerThrowable(e);
      }
    }
  }

  /** Makes Debezium's records, each with the cursor as its offset. */
  private final class Output implements BinlogFollower.Sink {
    private final ChangeEventSourceContext context;
    private final MySqlPartition partition;
    private final MySqlOffsetContext offset;
    private final Map<TableName, TableId> aliases = new HashMap<>();
    private final CascadeFeed cascades = new CascadeFeed(layouts, this::send);
    private long queuedBytes;

    /** Whether the last record leaves a transaction open. */
    private boolean open;

    Output(ChangeEventSourceContext context, MySqlPartition partition, MySqlOffsetContext saved) {
      this.context = context;
      this.partition = partition;
      offset =
          new MySqlOffsetContext(config, false, false, saved.getSource()) {
            @Override
            public Map<String, ?> getOffset() {
              return cursor.offset();
            }
          };
    }

    void start() throws IOException {
      task.getSchema().refresh(CascadeFeed.STUB);
      List<Table> added = layouts.start(cursor.savedFile(), origin.getPosition());
      if (!added.isEmpty()) {
        announce(added);
      }
      cascades.define();
    }

    @Override
    public void skip(TableName table) throws IOException {
      cascades.skip(table);
    }

    @Override
    public void change(RowChange change) throws IOException {
      awaitRoom(change.bytes());
      if (!cascades.offer(change)) {
        return;
      }
      RowImages images = layouts.images(change.table());
      TableId alias =
          aliases.computeIfAbsent(
              change.table(), table -> DebeziumTableStub.alias(layouts.canonical(table)));
      send(alias, images.key(change.before()), images.whole(change.after()), change.millis());
    }

    private void send(byte[] message) throws IOException {
      send(CascadeFeed.STUB.id(), null, new Serializable[] {message}, 0);
    }

    private void send(TableId alias, Serializable[] before, Serializable[] after, long millis)
        throws IOException {
      Operation operation =
          before == null ? Operation.CREATE : after == null ? Operation.DELETE : Operation.UPDATE;
      open = !cursor.isBetweenTransactions();
      offset.event(alias, Instant.ofEpochMilli(millis));
      MySqlChangeRecordEmitter row =
          new MySqlChangeRecordEmitter(partition, offset, Clock.SYSTEM, operation, before, after);
      enqueue(
          () -> {
            if (!dispatcher.dispatchDataChangeEvent(partition, alias, row)) {
              throw new IllegalStateException("Debezium does not know " + alias);
            }
          });
    }

    /** They go in one record, so that no checkpoint holds only some of them. */
    @Override
    public void announce(List<Table> stubs) throws IOException {
      stubs.forEach(task.getSchema()::refresh);
      Table first = stubs.get(0);
      TableId id = first.id();
      offset.tableEvent(id.catalog(), Set.of(id), Instant.now());
      SchemaChangeEventType type = SchemaChangeEventType.CREATE;
      SchemaChangeEvent change =
          SchemaChangeEvent.of(type, partition, offset, id.catalog(), null, "", first, false);
      stubs.stream().skip(1).forEach(change.getTableChanges()::create);
      enqueue(
          () ->
              dispatcher.dispatchSchemaChangeEvent(
                  partition, id, out -> out.schemaChangeEvent(change)));
      cascades.define();
    }

    /**
     * Carries the position past events that gave no record. Debezium thins them out. But a barrier
     * waits to hear that a transaction has ended, so that is said at once if nothing else follows.
     */
    void heartbeat(BinlogReader reader) throws IOException {
      if (open && cursor.isBetweenTransactions() && reader.isDrained()) {
        open = false;
        enqueue(() -> dispatcher.alwaysDispatchHeartbeatEvent(partition, offset));
      } else {
        enqueue(() -> dispatcher.dispatchHeartbeatEvent(partition, offset));
      }
    }

    /** Debezium's queue counts rows, so large ones wait here. */
    private void awaitRoom(int bytes) {
      queuedBytes += bytes;
      ChangeEventQueue<?> queue = dispatcher.getQueue();
      while (queuedBytes > QUEUE_BYTES) {
        if (queue.isEmpty() || !context.isRunning()) {
          queuedBytes = 0;
        } else {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
      }
    }

    /** After a stop nothing empties the queue, so a record would wait for ever. */
    private void enqueue(ThrowingRunnable<InterruptedException> dispatch) throws IOException {
      try {
        if (context.isRunning()) {
          dispatch.run();
          return;
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      throw new InterruptedIOException("The binlog is no longer wanted");
    }
  }
}
