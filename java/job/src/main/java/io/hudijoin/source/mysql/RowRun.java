package io.hudijoin.source.mysql;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * Rows of a source's streams in one array, since Flink's network costs by the record. First comes
 * their count, and then each with the number of its stream and its length.
 */
final class RowRun {
  private static final int HASHED_BYTES = 256;

  private RowRun() {}

  static byte[] of(List<Captured> rows) {
    int size = Integer.BYTES;
    for (Captured row : rows) {
      size += 2 * Integer.BYTES + row.row().length;
    }
    ByteBuffer run = ByteBuffer.allocate(size).putInt(rows.size());
    for (Captured row : rows) {
      run.putInt(row.table()).putInt(row.row().length).put(row.row());
    }
    return run.array();
  }

  static int count(byte[] run) {
    return ByteBuffer.wrap(run).getInt();
  }

  static int hash(byte[] run) {
    return ByteBuffer.wrap(run, 0, Math.min(run.length, HASHED_BYTES)).hashCode();
  }

  /** Gives each row with the number of its stream. */
  static void forEach(byte[] run, ObjIntConsumer<byte[]> out) {
    ByteBuffer in = ByteBuffer.wrap(run);
    for (int left = in.getInt(); left > 0; left--) {
      int stream = in.getInt();
      byte[] row = new byte[in.getInt()];
      in.get(row);
      out.accept(row, stream);
    }
  }
}
