package io.hudijoin.verify.tap;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** A file of packed rows and of barriers, which one process can read while another writes it. */
final class Log {
  private static final int BARRIER = -1;

  private Log() {}

  /** Appends to a file that must not exist yet. */
  static final class Writer implements AutoCloseable {
    private final FileChannel file;
    private final DataOutputStream out;

    Writer(Path path) throws IOException {
      file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
      out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
    }

    void row(byte[] row) throws IOException {
      out.writeInt(row.length);
      out.write(row);
    }

    /** Makes all so far readable, and returns the offset of what follows. */
    long barrier(long checkpoint) throws IOException {
      out.writeInt(BARRIER);
      out.writeLong(checkpoint);
      out.flush();
      return file.position();
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }

  /** Reads from one barrier to the next. */
  static final class Reader implements AutoCloseable {
    private final DataInputStream in;

    Reader(Path path, long offset) throws IOException {
      FileChannel file = FileChannel.open(path).position(offset);
      in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(file)));
    }

    /** Gives the rows before the next barrier, which must be there, and returns its checkpoint. */
    long next(Consumer<byte[]> rows) throws IOException {
      for (int length = in.readInt(); length != BARRIER; length = in.readInt()) {
        byte[] row = new byte[length];
        in.readFully(row);
        rows.accept(row);
      }
      return in.readLong();
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
