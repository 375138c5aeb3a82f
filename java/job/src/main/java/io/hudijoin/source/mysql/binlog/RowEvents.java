package io.hudijoin.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.WriteRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.RowImages.Image;
import io.hudijoin.source.mysql.values.Temporals;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the row events under one table map. The binlog client reads cells, with text as bytes. */
final class RowEvents extends WriteRowsEventDataDeserializer {
  private static final int NO_FOREIGN_KEY_CHECKS = 0x02;
  private static final Set<EventType> EXTENDED =
      EnumSet.of(EventType.EXT_WRITE_ROWS, EventType.EXT_UPDATE_ROWS, EventType.EXT_DELETE_ROWS);

  final TableName table;

  RowEvents(TableName table, TableMapEventData map) {
    super(Map.of(map.getTableId(), map));
    this.table = table;
  }

  List<RowChange> changes(Event event) throws IOException {
    ByteArrayInputStream in = event.in();
    long number = in.readLong(6);
    boolean checks = (in.readInteger(2) & NO_FOREIGN_KEY_CHECKS) == 0;
    if (EXTENDED.contains(event.type())) {
      in.read(in.readInteger(2) - 2);
    }
    int columns = in.readPackedInteger();
    BitSet inBefore = EventType.isWrite(event.type()) ? null : in.readBitSet(columns, true);
    BitSet inAfter = EventType.isDelete(event.type()) ? null : in.readBitSet(columns, true);
    List<RowChange> changes = new ArrayList<>();
    while (in.available() > 0) {
      Image before = image(number, inBefore, in);
      Image after = image(number, inAfter, in);
      changes.add(new RowChange(table, before, after, checks, event.millis()));
    }
    return changes;
  }

  private Image image(long number, BitSet included, ByteArrayInputStream in) throws IOException {
    return included == null ? null : new Image(deserializeRow(number, included, in), included);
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
