package io.hudijoin.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.hudijoin.source.mysql.table.TableName;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;

/**
 * An event of the binlog. Inside a compressed transaction, {@code start} and {@code end} are those
 * of the whole. {@link RowEvents} reads those that hold rows.
 */
public record Event(
    EventType type, int flags, long millis, Event.File file, long start, long end, byte[] body) {
  private static final int LOAD_HEADER_BYTES = 13;
  private static final int TABLE_NUMBER_BYTES = 6;

  /** After a reset a name is used again, and only the second of its creation tells them apart. */
  public record File(String name, long created) {}

  /** A statement before it is decoded, with what its session says of how to read it. */
  public record Query(byte[] sql, String database, byte[] variables) {}

  /** A transaction's number in its file, and that of one which had committed before it. */
  public record LogicalClock(long lastCommitted, long sequenceNumber) {}

  ByteArrayInputStream in() {
    return new ByteArrayInputStream(body);
  }

  public long position() {
    return BinlogPosition.of(file.name, start);
  }

  /** Each transaction and each DDL statement has one such event before it, GTIDs or not. */
  public boolean isFirst() {
    return type == EventType.GTID || type == EventType.ANONYMOUS_GTID;
  }

  public boolean isStatement() {
    return type == EventType.QUERY || type == EventType.EXECUTE_LOAD_QUERY;
  }

  String gtid() {
    ByteBuffer in = ByteBuffer.wrap(body).position(1);
    UUID source = new UUID(in.getLong(), in.getLong());
    return source + ":" + in.order(ByteOrder.LITTLE_ENDIAN).getLong();
  }

  public LogicalClock logicalClock() throws IOException {
    ByteArrayInputStream in = in();
    // Flags, the GTID and the kind of clock.
    in.read(26);
    return new LogicalClock(in.readLong(Long.BYTES), in.readLong(Long.BYTES));
  }

  public Query query() throws IOException {
    ByteArrayInputStream in = in();
    in.read(8);
    int databaseBytes = in.read();
    in.read(2);
    int length = in.readInteger(2);
    in.read(type == EventType.QUERY ? 0 : LOAD_HEADER_BYTES);
    byte[] variables = in.read(length);
    String database = name(in, databaseBytes);
    return new Query(in.read(in.available()), database, variables);
  }

  /** The number that ties a table map and its row events together. */
  long tableNumber() throws IOException {
    return in().readLong(TABLE_NUMBER_BYTES);
  }

  TableName tableName() throws IOException {
    return tableName(in());
  }

  /** Without what binlog_row_metadata adds, some of which the binlog client fails to read. */
  TableMapEventData tableMap() throws IOException {
    ByteArrayInputStream in = in();
    tableName(in);
    int columns = in.readPackedInteger();
    in.read(columns);
    in.read(in.readPackedInteger());
    in.readBitSet(columns, true);
    byte[] needed = Arrays.copyOf(body, body.length - in.available());
    return new TableMapEventDataDeserializer().deserialize(new ByteArrayInputStream(needed));
  }

  private static TableName tableName(ByteArrayInputStream map) throws IOException {
    map.read(TABLE_NUMBER_BYTES + 2);
    return new TableName(name(map, map.readPackedInteger()), name(map, map.readPackedInteger()));
  }

  private static String name(ByteArrayInputStream in, int bytes) throws IOException {
    return new String(in.read(bytes + 1), 0, bytes, StandardCharsets.UTF_8);
  }
}
