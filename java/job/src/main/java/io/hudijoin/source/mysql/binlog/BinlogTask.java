package io.hudijoin.source.mysql.binlog;

import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlOffsetContext;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.connector.mysql.MySqlTaskContext;
import io.debezium.pipeline.DataChangeEvent;
import io.debezium.pipeline.ErrorHandler;
import io.debezium.pipeline.source.spi.ChangeEventSource.ChangeEventSourceContext;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.schema.SchemaChangeEvent;
import io.debezium.schema.SchemaChangeEvent.SchemaChangeEventType;
import io.hudijoin.source.mysql.Captured;
import io.hudijoin.source.mysql.RowBatch;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.TableRows;
import io.hudijoin.source.mysql.cascade.flink.CascadeFeed;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import io.hudijoin.source.mysql.values.RowImages;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.cdc.connectors.mysql.debezium.dispatcher.EventDispatcherImpl;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.util.function.ThrowingRunnable;

/** Reads the binlog, and hands what a {@link BinlogFollower} makes of it to Flink CDC's queue. */
public class BinlogTask {
  private final MySqlConnectorConfig config;
  private final EventDispatcherImpl<TableId> dispatcher;
  private final ErrorHandler errors;
  private final MySqlTaskContext task;
  private final ServerLookups server;
  private final TableDefinitions layouts;
  private final BinlogOffset origin;
  private final BinlogCursor cursor;
  private final Selection selection;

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
    selection = Selection.of(config.getConfig());
    server = new ServerLookups(connection::connection);
    layouts =
        new TableDefinitions(DebeziumTableStub.layouts(split.getTableSchemas()), selection, server);
    origin = split.getStartingOffset();
    cursor = new BinlogCursor(origin);
  }

  /** Flink CDC calls it on a thread of its own. */
  public void execute(
      ChangeEventSourceContext context, MySqlPartition partition, MySqlOffsetContext saved) {
    Binlog binlog = new Binlog(config, server, context::isRunning);
    Output output = new Output(context, partition, saved);
    BinlogFollower follower = new BinlogFollower(binlog, layouts, cursor, output);
    try (BinlogReader reader = cursor.resume(binlog, selection.spec().primary())) {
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

  /** Makes Flink CDC's records, each with the cursor as its offset. */
  private final class Output implements BinlogFollower.Sink {
    private final ChangeEventSourceContext context;
    private final MySqlPartition partition;
    private final MySqlOffsetContext offset;
    private final Map<TableName, TableRows> tables = new HashMap<>();
    private final CascadeFeed cascades = new CascadeFeed(layouts, this::tell);

    /** The rows that are not sent yet, or null. */
    private RowBatch batch;

    private Captured place;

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
      List<Table> added = layouts.start(cursor.savedFile(), origin.getPosition());
      if (!added.isEmpty()) {
        announce(added);
      }
      cascades.define();
      send();
    }

    @Override
    public void skip(TableName table) throws IOException {
      cascades.skip(table);
    }

    @Override
    public void change(RowChange change) throws IOException {
      if (cascades.offer(change)) {
        RowImages images = layouts.images(change.table());
        Object[] before = images.key(change.before());
        Object[] after = images.whole(change.after());
        makeRoom();
        tables
            .computeIfAbsent(change.table(), table -> TableRows.ofBinlog(table, selection))
            .changed(before, after, change.millis(), place, batch::add);
      }
    }

    private void tell(byte[] message) throws IOException {
      makeRoom();
      batch.add(place.forCascades(message));
    }

    /** Leaves a batch that lies at the cursor, and is not full. */
    private void makeRoom() throws IOException {
      if (batch == null || batch.isFull() || batch.sourceOffset() != cursor.offset()) {
        send();
        batch = new RowBatch(cursor.offset());
        place = Captured.at(cursor.offset());
        open = !cursor.isBetweenTransactions();
      }
    }

    private void send() throws IOException {
      if (batch != null) {
        enqueue(() -> dispatcher.getQueue().enqueue(new DataChangeEvent(batch)));
        batch = null;
      }
    }

    /** They go in one record, so that no checkpoint holds only some of them. */
    @Override
    public void announce(List<Table> stubs) throws IOException {
      send();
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
      send();
      if (open && cursor.isBetweenTransactions() && reader.isDrained()) {
        open = false;
        enqueue(() -> dispatcher.alwaysDispatchHeartbeatEvent(partition, offset));
      } else {
        enqueue(() -> dispatcher.dispatchHeartbeatEvent(partition, offset));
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
