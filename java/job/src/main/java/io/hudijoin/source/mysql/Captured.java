package io.hudijoin.source.mysql;

import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.WireCodec;
import io.hudijoin.progress.ProgressEntry;
import java.util.Arrays;

/**
 * What a server's source puts out: a change of one of its tables, or a heartbeat.
 *
 * @param table the number of a stream, {@link #FOR_CASCADES}, {@link #DEFINED} or {@link #HELD}
 * @param row null for a heartbeat
 * @param position where in the binlog; for a row of the snapshot, {@code ProgressEntry.IN_SNAPSHOT}
 */
public record Captured(int table, byte[] row, long position) {
  static final CodecType<Captured> TYPE = new CodecType<>(Format.class);

  /** In place of a row there is a {@code Message} for the cascades. */
  static final int FOR_CASCADES = -1;

  /** There is no row, since the definition of a table has changed. */
  static final int DEFINED = -2;

  /** In place of a row there is a {@link StreamRows.Held}. */
  static final int HELD = -3;

  /** The key of all that one task must see. Saved state lies under it. */
  public static final int IN_ORDER = 0;

  /** Other rows of the snapshot may go to any task, and are spread by their contents. */
  Integer key() {
    return position == ProgressEntry.IN_SNAPSHOT && table >= 0 && row != null
        ? Arrays.hashCode(row)
        : IN_ORDER;
  }

  public static final class Format extends WireCodec<Captured> {}
}
