package io.hudijoin.mysql;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.DeleteRowsEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.TransactionPayloadEventData;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer.EventDataWrapper;
import io.debezium.connector.base.ChangeEventQueue;
import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlOffsetContext;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.connector.mysql.MySqlStreamingChangeEventSource;
import io.debezium.connector.mysql.MySqlStreamingChangeEventSourceMetrics;
import io.debezium.connector.mysql.MySqlTaskContext;
import io.debezium.pipeline.ErrorHandler;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.schema.SchemaChangeEvent;
import io.debezium.util.Clock;
import io.hudijoin.Refusal;
import io.hudijoin.mysql.sql.Statement;
import io.hudijoin.mysql.sql.TableName;
import io.hudijoin.mysql.sql.Transactions;
import java.io.IOException;
import java.net.Socket;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.cdc.connectors.mysql.debezium.dispatcher.EventDispatcherImpl;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;

/**
 * Debezium's reader of the binlog, made to stop at what it would pass over in silence. It keeps the
 * connection, the position and the dispatch of rows; their layout comes from {@link Layouts}.
 */
public class BinlogTask extends MySqlStreamingChangeEventSource {
  private static final int IGNORABLE_FLAG = 0x80;
  private static final long QUEUE_BYTES = 32L << 20;

  /** Silence is the only sign of a connection that was cut without a word. */
  private static final int SILENCE_MILLIS = 10_000;

  private final EventDispatcherImpl<TableId> dispatcher;
  private final ErrorHandler errors;
  private final MySqlTaskContext task;
  private final Selection selection;
  private final Layouts layouts;
  private final Transactions transactions = new Transactions();

  /** The captured tables of the open transaction, by the numbers that its row events use. */
  private final Map<Long, RowImages> mapped = new HashMap<>();

  private ChangeEventSourceContext context;
  private Event firstGtid;
  private long queuedBytes;

  protected BinlogTask(
      MySqlConnectorConfig config,
      MySqlConnection connection,
      EventDispatcherImpl<TableId> dispatcher,
      ErrorHandler errors,
      Clock clock,
      MySqlTaskContext task,
      MySqlStreamingChangeEventSourceMetrics metrics,
      MySqlBinlogSplit split) {
    super(config, connection, dispatcher, errors, clock, task, metrics);
    this.dispatcher = dispatcher;
    this.errors = errors;
    this.task = task;
    selection = Selection.of(config.getConfig());
    layouts = new Layouts(split.getTableSchemas().values(), selection, new Lookups(connection));
    task.getBinaryLogClient().setEventDeserializer(BinlogEvents.deserializer(mapped::containsKey));
    Tls.secure(task.getBinaryLogClient(), config);
    task.getBinaryLogClient()
        .setSocketFactory(
            () -> {
              Socket socket = new Socket();
              socket.setSoTimeout(SILENCE_MILLIS);
              return socket;
            });
  }

  @Override
  public void execute(
      ChangeEventSourceContext running, MySqlPartition partition, MySqlOffsetContext offset)
      throws InterruptedException {
    context = running;
    // A resume reads its transaction again from the start, which is harmless to upserts.
    offset.setInitialSkips(0, 0);
    task.getBinaryLogClient()
        .registerLifecycleListener(
            new BinaryLogClient.AbstractLifecycleListener() {
              @Override
              public void onDisconnect(BinaryLogClient client) {
                if (running.isRunning()) {
                  errors.setProducerThrowable(
                      new IOException("MySQL closed the binlog connection"));
                }
              }
            });
    super.execute(running, partition, offset);
  }

  @Override
  protected void handleEvent(MySqlPartition partition, MySqlOffsetContext offset, Event event) {
    EventHeaderV4 header = event.getHeader();
    // After a failure, a heartbeat would carry the position past the event that failed. A format
    // description that is sent ahead of a position would take it back to the start of the file.
    if (errors.getProducerThrowable() != null
        || header.getEventType() == EventType.FORMAT_DESCRIPTION && header.getNextPosition() == 0) {
      return;
    }
    try {
      inspect(offset, event);
    } catch (RuntimeException e) {
      errors.setProducerThrowable(e);
      return;
    }
    super.handleEvent(partition, offset, event);
    if (header.getEventType() == EventType.XA_PREPARE
        || header.getEventType() == EventType.TRANSACTION_PAYLOAD) {
      offset.commitTransaction();
    }
    if (!transactions.isOpen()) {
      mapped.clear();
    }
  }

  /** Looks at the events for which Debezium has no handler. */
  private void inspect(MySqlOffsetContext offset, Event event) {
    EventHeaderV4 header = event.getHeader();
    switch (header.getEventType()) {
      case XID -> transactions.end();
      case XA_PREPARE -> transactions.prepare();
      case EXECUTE_LOAD_QUERY -> layouts.decode(event.getData()).follow(layouts);
      case PARTIAL_UPDATE_ROWS_EVENT -> {
        if (mapped.containsKey(event.<BinlogEvents.PartialRows>getData().table())) {
          throw unreadable("binlog_row_value_options=PARTIAL_JSON");
        }
      }
      case TRANSACTION_PAYLOAD -> {
        for (Event inner : event.<TransactionPayloadEventData>getData().getUncompressedEvents()) {
          if (inner.getData() instanceof TableMapEventData map && layouts.captures(name(map))) {
            throw unreadable("binlog_transaction_compression=ON");
          }
        }
      }
      case INCIDENT ->
          throw new Refusal("MySQL reports that its binlog has lost events.", Refusal.START_OVER);
      case UNKNOWN -> {
        if ((header.getFlags() & IGNORABLE_FLAG) == 0) {
          throw new Refusal(
              "The binlog has an event of an unknown type in %s at %d, such as a tagged GTID."
                  .formatted(offset.getSource().binlogFilename(), header.getPosition()),
              "use MySQL 5.7 to 8.4 without tagged GTIDs, and " + Refusal.START_OVER);
        }
      }
      default -> {}
    }
  }

  /** With no GTID before it, Debezium would count a transaction as read from its start. */
  @Override
  protected void handleGtidEvent(MySqlOffsetContext offset, Event event) {
    if (offset.gtidSet() == null && firstGtid == null) {
      firstGtid = event;
      return;
    }
    if (offset.gtidSet() == null) {
      super.handleGtidEvent(offset, firstGtid);
    }
    super.handleGtidEvent(offset, event);
  }

  @Override
  protected void handleQueryEvent(MySqlPartition partition, MySqlOffsetContext offset, Event event)
      throws InterruptedException {
    EventData data = event.getData();
    Statement statement =
        layouts.decode(
            (BinlogEvents.Query)
                (data instanceof EventDataWrapper both ? both.getExternal() : data));
    boolean wasOpen = transactions.isOpen();
    transactions.follow(statement.tokens());
    Optional<Statement.Change> change = statement.follow(layouts);
    Optional<Table> carrier = change.map(each -> layouts.apply(each).getTable());
    // DDL is a transaction of its own, so a new layout is saved with the position after it.
    if (!transactions.isOpen()) {
      offset.commitTransaction();
    } else if (!wasOpen) {
      offset.startNextTransaction();
    }
    if (carrier.isPresent()) {
      announce(partition, offset, carrier.get());
    }
  }

  private void announce(MySqlPartition partition, MySqlOffsetContext offset, Table carrier)
      throws InterruptedException {
    TableId id = carrier.id();
    task.getSchema().refresh(carrier);
    offset.tableEvent(id.catalog(), Set.of(id), Instant.now());
    SchemaChangeEvent change =
        SchemaChangeEvent.of(
            SchemaChangeEvent.SchemaChangeEventType.CREATE,
            partition,
            offset,
            id.catalog(),
            null,
            "",
            carrier,
            false);
    dispatcher.dispatchSchemaChangeEvent(partition, id, out -> out.schemaChangeEvent(change));
  }

  @Override
  protected void handleUpdateTableMetadata(
      MySqlPartition partition, MySqlOffsetContext offset, Event event) {
    TableMapEventData map = event.getData();
    RowImages images = layouts.images(name(map));
    if (images != null) {
      images.requireLayout(map);
      mapped.put(map.getTableId(), images);
      TableId alias = Carrier.alias(selection.canonical(name(map)));
      if (!task.getSchema().assignTableNumber(map.getTableId(), alias)) {
        throw new IllegalStateException("Debezium does not know " + name(map));
      }
    }
  }

  @Override
  protected void handleInsert(MySqlPartition partition, MySqlOffsetContext offset, Event event)
      throws InterruptedException {
    WriteRowsEventData data = event.getData();
    RowImages images = admit(data.getTableId(), event);
    if (images != null) {
      data.getRows().replaceAll(row -> images.whole(row, data.getIncludedColumns()));
      super.handleInsert(partition, offset, event);
    }
  }

  @Override
  protected void handleUpdate(MySqlPartition partition, MySqlOffsetContext offset, Event event)
      throws InterruptedException {
    UpdateRowsEventData data = event.getData();
    RowImages images = admit(data.getTableId(), event);
    if (images != null) {
      data.getRows()
          .replaceAll(
              row ->
                  Map.entry(
                      images.key(row.getKey(), data.getIncludedColumnsBeforeUpdate()),
                      images.whole(row.getValue(), data.getIncludedColumns())));
      super.handleUpdate(partition, offset, event);
    }
  }

  @Override
  protected void handleDelete(MySqlPartition partition, MySqlOffsetContext offset, Event event)
      throws InterruptedException {
    DeleteRowsEventData data = event.getData();
    RowImages images = admit(data.getTableId(), event);
    if (images != null) {
      data.getRows().replaceAll(row -> images.key(row, data.getIncludedColumns()));
      super.handleDelete(partition, offset, event);
    }
  }

  /** Null for rows that are not captured. Debezium's queue counts rows, so large ones wait here. */
  private RowImages admit(long table, Event event) {
    RowImages images = mapped.get(table);
    if (images != null) {
      transactions.noteCapturedRows();
      queuedBytes += event.getHeader().getDataLength();
      ChangeEventQueue<?> queue = dispatcher.getQueue();
      while (queuedBytes > QUEUE_BYTES) {
        if (queue.remainingCapacity() == queue.totalCapacity() || !context.isRunning()) {
          queuedBytes = 0;
        } else {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
      }
    }
    return images;
  }

  private static TableName name(TableMapEventData map) {
    return new TableName(map.getDatabase(), map.getTable());
  }

  private static Refusal unreadable(String setting) {
    return new Refusal(
        "A session with "
            + setting
            + " wrote to a table of the job, in a form that it cannot read.",
        "turn that off in every session, then " + Refusal.START_OVER);
  }
}
