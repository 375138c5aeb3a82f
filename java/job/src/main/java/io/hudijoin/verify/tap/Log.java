package io.hudijoin.verify.tap;

import io.hudijoin.storage.Draft;
import io.hudijoin.storage.Location;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Packed rows and barriers, which one process can read while another writes them. Each barrier ends
 * a <i>segment</i>, a numbered file, since S3 shows nothing of a file that is open.
 */
final class Log implements AutoCloseable {
  private static final int BARRIER = -1;

  private final Location location;
  private long written;
  private Draft file;

  Log(Location location) {
    this.location = location;
  }

  boolean exists() {
    return segment(0).exists();
  }

  /** Appends to a log that must be new. */
  void row(byte[] row) throws IOException {
    out().writeInt(row.length);
    out().write(row);
  }

  /** Makes all so far readable, and returns the number of the segment that follows. */
  long barrier(long checkpoint) throws IOException {
    out().writeInt(BARRIER);
    out().writeLong(checkpoint);
    file.publish();
    file = null;
    return ++written;
  }

  /** Gives the rows of a segment, which must be there, and returns the checkpoint that ends it. */
  long read(long number, Consumer<byte[]> rows) throws IOException {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(segment(number).open()))) {
      for (int length = in.readInt(); length != BARRIER; length = in.readInt()) {
        byte[] row = new byte[length];
        in.readFully(row);
        rows.accept(row);
      }
      return in.readLong();
    }
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }

  private Location segment(long number) {
    return new Location(location.path() + "." + number);
  }

  private Draft out() throws IOException {
    if (file == null) {
      file = segment(written).draft(false);
    }
    return file;
  }
}
