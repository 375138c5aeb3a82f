package io.hudijoin.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import io.debezium.relational.Table;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.binlog.XaTransactions.Branch;
import io.hudijoin.source.mysql.binlog.XaTransactions.Step;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.statement.Statement;
import io.hudijoin.source.mysql.statement.Transactions;
import io.hudijoin.source.mysql.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns events into changes of rows and of layouts, in the order of their commits. It stops at
 * whatever may have changed a captured table and cannot be read.
 */
public final class BinlogFollower {
  private static final int IGNORABLE_FLAG = 0x80;

  /** What is done with the changes. */
  public interface Sink {
    /** Every row leaves here, with the cursor at the start of the transaction that commits it. */
    void change(RowChange change) throws IOException;

    /** The open transaction has rows of a table that are not decoded. */
    default void skip(TableName table) throws IOException {}

    /** The stubs of tables with a new layout, with the cursor after their DDL. */
    default void announce(List<Table> stubs) throws IOException {}
  }

  private final TableDefinitions layouts;
  private final BinlogCursor cursor;
  private final Sink sink;
  private final XaTransactions xa;
  private final Transactions transactions = new Transactions();
  private final List<Table> changed = new ArrayList<>();

  /** The decoded tables of the open transaction, by the numbers that its row events use. */
  private final Map<Long, RowEvents> mapped = new HashMap<>();

  private boolean inTransaction;

  public BinlogFollower(Binlog binlog, TableDefinitions layouts, BinlogCursor cursor, Sink sink) {
    this.layouts = layouts;
    this.cursor = cursor;
    this.sink = sink;
    xa = new XaTransactions(binlog);
  }

  public void accept(Event event) throws IOException {
    if (event.isFirst()) {
      cursor.begin(event);
      inTransaction = true;
    } else if (event.type() != EventType.HEARTBEAT) {
      follow(event);
    }
    if (!inTransaction) {
      mapped.clear();
      cursor.pass(event);
    }
    // DDL is a transaction of its own, so a new layout is saved with the position after it.
    if (!changed.isEmpty()) {
      sink.announce(List.copyOf(changed));
      changed.clear();
    }
  }

  /** Whether a table's rows are decoded and passed on. */
  private boolean decodes(TableName table) {
    return layouts.images(table) != null;
  }

  private void follow(Event event) throws IOException {
    Step step = Step.of(event, xa.isOpen());
    switch (step.verb()) {
      case START -> xa.start(step.xid(), event);
      case END -> {}
      case PREPARE -> xa.prepare();
      case COMMIT -> {
        xa.replay(xa.take(step, event), this::apply);
        transactions.end();
      }
      case ROLLBACK -> rollBack(step, event);
      case NONE -> {
        if (!xa.isOpen()) {
          apply(event);
          return;
        }
        xa.hold(event);
      }
    }
    inTransaction = xa.isOpen();
  }

  private void rollBack(Step step, Event event) throws IOException {
    if (cursor.uncommittedBefore() == 0) {
      xa.forget(step);
      return;
    }
    Branch branch = xa.take(step, event);
    if (branch.position() < cursor.uncommittedBefore()) {
      xa.replay(branch, this::requireNoCapturedRows);
    }
  }

  private void requireNoCapturedRows(Event undone) throws IOException {
    TableName table = undone.type() == EventType.TABLE_MAP ? undone.tableName() : null;
    if (table != null && decodes(table)) {
      String found =
          "MySQL rolled back a prepared XA transaction, whose rows of %s the job may hold from an"
              + " earlier version of hudijoin.";
      throw unlogged(found.formatted(table), "", List.of(table));
    }
  }

  private void apply(Event event) throws IOException {
    switch (event.type()) {
      case QUERY, EXECUTE_LOAD_QUERY -> statement(event);
      case TABLE_MAP -> map(event);
      case WRITE_ROWS, UPDATE_ROWS, DELETE_ROWS, EXT_WRITE_ROWS, EXT_UPDATE_ROWS, EXT_DELETE_ROWS ->
          rows(event);
      case XID -> {
        transactions.end();
        inTransaction = false;
      }
      case PARTIAL_UPDATE_ROWS_EVENT -> {
        RowEvents rows = mapped.get(event.tableNumber());
        if (rows != null) {
          throw unlogged(
              "A session with binlog_row_value_options=PARTIAL_JSON wrote to a table of the job,"
                  + " in a form that it cannot read.",
              "turn that off in every session, then ",
              List.of(rows.table));
        }
      }
      case INCIDENT ->
          throw unlogged("MySQL reports that its binlog has lost events.", "", List.of());
      case UNKNOWN -> {
        if ((event.flags() & IGNORABLE_FLAG) == 0) {
          throw unlogged(
              "The binlog has an event of an unknown type in %s at %d, such as a tagged GTID."
                  .formatted(event.file().name(), event.start()),
              "use MySQL 5.7 to 8.4 without tagged GTIDs, and ",
              List.of());
        }
      }
      default -> {}
    }
  }

  private void statement(Event event) throws IOException {
    Statement statement = layouts.decode(event);
    if (!transactions.follow(statement.tokens())) {
      changed.addAll(layouts.follow(statement, event.file().name(), event.end()));
    }
    inTransaction = transactions.isOpen();
  }

  private void map(Event event) throws IOException {
    inTransaction = true;
    TableName table = event.tableName();
    if (decodes(table)) {
      TableMapEventData map = event.tableMap();
      layouts.images(table).requireLayout(map);
      mapped.put(map.getTableId(), new RowEvents(table, map));
    } else {
      mapped.remove(event.tableNumber());
      sink.skip(table);
    }
  }

  private void rows(Event event) throws IOException {
    RowEvents table = mapped.get(event.tableNumber());
    if (table != null) {
      transactions.noteCapturedRows(layouts.canonical(table.table));
      for (RowChange change : table.changes(event)) {
        sink.change(change);
      }
    }
  }

  private Refusal unlogged(String found, String firstStep, List<TableName> tables) {
    return Cause.UNLOGGED_CHANGE
        .refusal(found, firstStep + Refusal.REFILL_ALL)
        .about(TableName.spelt(layouts.affected(tables).tables()));
  }
}
