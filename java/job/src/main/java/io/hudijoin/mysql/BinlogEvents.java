package io.hudijoin.mysql;

import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.LRUCache;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.DeleteRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventHeaderV4Deserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.FormatDescriptionEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.NullEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.RotateEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.TransactionPayloadEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.UpdateRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.WriteRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.XidEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/** Sets the binlog client up to keep text as bytes, and to pass over rows that nobody reads. */
final class BinlogEvents {
  private static final int MOST_TABLES = 10_000;
  private static final int LOAD_HEADER_BYTES = 13;

  /** A statement before it is decoded, with what its session says of how to read it. */
  record Query(byte[] sql, String database, long sqlMode, int collation) implements EventData {}

  /** Changed parts of JSON values, of which only the table is read. */
  record PartialRows(long table) implements EventData {}

  private BinlogEvents() {}

  /** {@code captured} tests the number by which a row event names its table. */
  @SuppressWarnings({"rawtypes", "unchecked"})
  static EventDeserializer deserializer(LongPredicate captured) {
    Map<Long, TableMapEventData> tables = new LRUCache<>(16, 0.75f, MOST_TABLES);
    Map<EventType, EventDataDeserializer> all = new EnumMap<>(EventType.class);
    all.put(EventType.FORMAT_DESCRIPTION, new FormatDescriptionEventDataDeserializer());
    all.put(EventType.ROTATE, new RotateEventDataDeserializer());
    all.put(EventType.GTID, new GtidEventDataDeserializer());
    all.put(EventType.XID, new XidEventDataDeserializer());
    all.put(EventType.TABLE_MAP, new TableMapEventDataDeserializer());
    all.put(EventType.TRANSACTION_PAYLOAD, new TransactionPayloadEventDataDeserializer());
    all.put(EventType.QUERY, in -> query(in, 0));
    all.put(EventType.EXECUTE_LOAD_QUERY, in -> query(in, LOAD_HEADER_BYTES));
    all.put(EventType.PARTIAL_UPDATE_ROWS_EVENT, in -> new PartialRows(in.readLong(6)));
    RowReader rows = new RowReader(tables, captured);
    for (boolean extended : List.of(false, true)) {
      all.put(
          extended ? EventType.EXT_WRITE_ROWS : EventType.WRITE_ROWS,
          new WriteRowsEventDataDeserializer(tables) {
            @Override
            protected Serializable[] deserializeRow(
                long table, BitSet columns, ByteArrayInputStream in) throws IOException {
              return rows.deserializeRow(table, columns, in);
            }
          }.setMayContainExtraInformation(extended));
      all.put(
          extended ? EventType.EXT_UPDATE_ROWS : EventType.UPDATE_ROWS,
          new UpdateRowsEventDataDeserializer(tables) {
            @Override
            protected Serializable[] deserializeRow(
                long table, BitSet columns, ByteArrayInputStream in) throws IOException {
              return rows.deserializeRow(table, columns, in);
            }
          }.setMayContainExtraInformation(extended));
      all.put(
          extended ? EventType.EXT_DELETE_ROWS : EventType.DELETE_ROWS,
          new DeleteRowsEventDataDeserializer(tables) {
            @Override
            protected Serializable[] deserializeRow(
                long table, BitSet columns, ByteArrayInputStream in) throws IOException {
              return rows.deserializeRow(table, columns, in);
            }
          }.setMayContainExtraInformation(extended));
    }
    return new EventDeserializer(
        new EventHeaderV4Deserializer(), new NullEventDataDeserializer(), all, tables);
  }

  /** The session's variables each start with a code. Those that matter here come first. */
  private static Query query(ByteArrayInputStream in, int moreHeader) throws IOException {
    in.read(11);
    int length = in.readInteger(2);
    in.read(moreHeader);
    ByteArrayInputStream variables = new ByteArrayInputStream(in.read(length));
    long sqlMode = 0;
    int collation = 0;
    while (collation == 0 && variables.available() > 0) {
      switch (variables.read()) {
        case 0, 3 -> variables.read(4);
        case 1 -> sqlMode = variables.readLong(8);
        case 4 -> collation = variables.readInteger(2);
        case 6 -> variables.read(variables.read());
        default -> variables.read(variables.available());
      }
    }
    String database = in.readZeroTerminatedString();
    return new Query(in.read(in.available()), database, sqlMode, collation);
  }

  private static final class RowReader extends WriteRowsEventDataDeserializer {
    private final LongPredicate captured;

    RowReader(Map<Long, TableMapEventData> tables, LongPredicate captured) {
      super(tables);
      this.captured = captured;
    }

    @Override
    protected Serializable[] deserializeRow(long table, BitSet columns, ByteArrayInputStream in)
        throws IOException {
      if (captured.test(table)) {
        return super.deserializeRow(table, columns, in);
      }
      in.read(in.available());
      return new Serializable[0];
    }

    @Override
    protected Serializable deserializeCell(
        ColumnType type, int meta, int length, ByteArrayInputStream in) throws IOException {
      return switch (type) {
        case STRING -> in.read(in.readInteger(length < 256 ? 1 : 2));
        case VARCHAR, VAR_STRING -> in.read(in.readInteger(meta < 256 ? 1 : 2));
        // The hidden column of an index on a JSON array.
        case TYPED_ARRAY, TYPED_ARRAY_OLD -> in.read(in.readInteger(4));
        default -> {
          Serializable time = Temporals.read(type, meta, in);
          yield time == null ? super.deserializeCell(type, meta, length, in) : time;
        }
      };
    }
  }
}
