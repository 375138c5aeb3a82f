package io.hudijoin.verify.tap;

import io.hudijoin.storage.Draft;
import io.hudijoin.storage.Location;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Packed rows and barriers, which one process can read while another writes them. Each barrier ends
 * a numbered file, since S3 shows nothing of a file that is open.
 */
final class Log {
  private static final int BARRIER = -1;

  private Log() {}

  static Location segment(Location log, long number) {
    return new Location(log.path() + "." + number);
  }

  /** Appends to a log that must be new. */
  static final class Writer implements AutoCloseable {
    private final Location log;
    private long segments;
    private Draft file;
    private DataOutputStream out;

    Writer(Location log) {
      this.log = log;
    }

    void row(byte[] row) throws IOException {
      out().writeInt(row.length);
      out().write(row);
    }

    /** Makes all so far readable, and returns the offset of what follows. */
    long barrier(long checkpoint) throws IOException {
      out().writeInt(BARRIER);
      out().writeLong(checkpoint);
      file.publish();
      file = null;
      return ++segments;
    }

    @Override
    public void close() throws IOException {
      if (file != null) {
        file.close();
      }
    }

    private DataOutputStream out() throws IOException {
      if (file == null) {
        file = segment(log, segments).draft(false);
        out = new DataOutputStream(file);
      }
      return out;
    }
  }

  /** Reads from one barrier to the next. */
  static final class Reader {
    private final Location log;
    private long offset;

    Reader(Location log, long offset) {
      this.log = log;
      this.offset = offset;
    }

    /** Gives the rows before the next barrier, which must be there, and returns its checkpoint. */
    long next(Consumer<byte[]> rows) throws IOException {
      try (DataInputStream in =
          new DataInputStream(new BufferedInputStream(segment(log, offset++).open()))) {
        for (int length = in.readInt(); length != BARRIER; length = in.readInt()) {
          byte[] row = new byte[length];
          in.readFully(row);
          rows.accept(row);
        }
        return in.readLong();
      }
    }
  }
}
