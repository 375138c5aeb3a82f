package io.hudijoin.source.mysql;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.Wire;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.source.mysql.binlog.BinlogCursor;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;

/**
 * What a server's source puts out: a change of one of its tables, or a heartbeat.
 *
 * @param table the number of a stream, {@link #FOR_CASCADES}, {@link #DEFINED}, {@link #HELD} or
 *     {@link #RUN}
 * @param row null for a heartbeat
 * @param position where in the binlog; for a row of the snapshot, {@code ProgressEntry.IN_SNAPSHOT}
 * @param begin the offset of the transaction that it lies in, which starts at that position. Null
 *     between two, and once it has left the source
 * @param ahead whether rows have been put out that may be newer than that position
 */
public record Captured(int table, byte[] row, long position, Map<String, ?> begin, boolean ahead) {
  static final CodecType<Captured> TYPE = new CodecType<>(Format.class);

  /** In place of a row there is a {@code Message} for the cascades. */
  static final int FOR_CASCADES = -1;

  /** There is no row, since the definition of a table has changed. */
  static final int DEFINED = -2;

  /** In place of a row there is a {@link StreamRows.Held}. */
  static final int HELD = -3;

  /** In place of a row there is a {@link RowRun}. */
  static final int RUN = -4;

  /** The key of all that one task must see. Saved state lies under it. */
  public static final int IN_ORDER = 0;

  /** A row of the snapshot, or the news of a definition. */
  public Captured(int table, byte[] row) {
    this(table, row, ProgressEntry.IN_SNAPSHOT, null, false);
  }

  /** A heartbeat at one of Debezium's offsets. */
  public static Captured at(Map<String, ?> offset) {
    return new Captured(
        0,
        null,
        BinlogPosition.of(offset),
        BinlogCursor.isOpen(offset) ? offset : null,
        BinlogCursor.isAhead(offset));
  }

  /** Another change at the same place. */
  Captured with(int number, byte[] bytes) {
    return new Captured(number, bytes, position, begin, ahead);
  }

  /** A message for the cascades at the same place. */
  public Captured forCascades(byte[] message) {
    return with(FOR_CASCADES, message);
  }

  /** Other rows of the snapshot may go to any task, and are spread by their contents. */
  Integer key() {
    return position == ProgressEntry.IN_SNAPSHOT && table == RUN ? RowRun.hash(row) : IN_ORDER;
  }

  /** How many of MySQL's rows it stands for. */
  int rows() {
    return table == RUN ? RowRun.count(row) : 1;
  }

  /** The form on the network. */
  public static final class Format implements Codec<Captured> {
    @Override
    public void write(Captured change, DataOutput out) throws IOException {
      out.writeInt(change.table);
      Wire.writeBytes(change.row, out);
      out.writeLong(change.position);
      out.writeBoolean(change.ahead);
    }

    @Override
    public Captured read(DataInput in) throws IOException {
      return new Captured(in.readInt(), Wire.readBytes(in), in.readLong(), null, in.readBoolean());
    }
  }
}
