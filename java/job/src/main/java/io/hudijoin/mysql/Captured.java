package io.hudijoin.mysql;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * What a server's source puts out: a change of one of its tables, or a heartbeat.
 *
 * @param row null for a heartbeat
 * @param position where in the binlog; for a row of the snapshot, {@code Note.IN_SNAPSHOT}
 */
public record Captured(int table, byte[] row, long position) {
  /** The form on the network. */
  public static final class Format implements Codec<Captured> {
    @Override
    public Class<Captured> type() {
      return Captured.class;
    }

    @Override
    public void write(Captured captured, DataOutput out) throws IOException {
      Wire.writeCount(captured.table, out);
      Wire.writeBytes(captured.row, out);
      out.writeLong(captured.position);
    }

    @Override
    public Captured read(DataInput in) throws IOException {
      return new Captured((int) Wire.readCount(in), Wire.readBytes(in), in.readLong());
    }
  }
}
