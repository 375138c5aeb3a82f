package io.hudijoin.source.mysql.binlog;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventHeaderV4Deserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.binlog.Event.File;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.Set;

/**
 * A connection's events, one at a time and each with its place. A compressed transaction comes as
 * the events inside it, unpacked as they are asked for.
 */
public final class BinlogReader implements Closeable {
  private static final int HEADER_BYTES = 19;
  private static final int CHECKSUM_BYTES = 4;
  private static final int COMPRESSION_FIELD = 2;
  private static final int ZSTD = 0;
  private static final int UNCOMPRESSED = 255;

  /** They can be large, and their bodies tell nothing that is needed. */
  private static final Set<EventType> UNREAD =
      EnumSet.of(
          EventType.ROWS_QUERY,
          EventType.BEGIN_LOAD_QUERY,
          EventType.APPEND_BLOCK,
          EventType.UNKNOWN);

  private final BinlogConnection connection;
  private File file;
  private long start;
  private long end;
  private int checksumBytes;

  /** The compressed transaction that is being read, as it arrives and unpacked. */
  private ByteArrayInputStream packed;

  private InputStream unpacked;

  BinlogReader(BinlogConnection connection) {
    this.connection = connection;
  }

  /** Null at the end of the binlog, unless the server was asked to wait for more. */
  public Event next() throws IOException {
    while (true) {
      if (unpacked != null) {
        byte[] header = unpacked.readNBytes(HEADER_BYTES);
        if (header.length > 0) {
          return event(header(header), unpacked, 0);
        }
        unpacked.close();
        unpacked = null;
        packed.skipToTheEndOfTheBlock();
        connection.skipNBytes(checksumBytes);
      }
      if (!connection.nextEvent()) {
        return null;
      }
      Event event = outer(header(connection.readNBytes(HEADER_BYTES)));
      if (event != null) {
        return event;
      }
    }
  }

  /** Whether {@link #next} may have to wait for the server. */
  boolean isDrained() throws IOException {
    return connection.available() <= checksumBytes;
  }

  /** Null for an event that only says where the next ones are. */
  private Event outer(EventHeaderV4 header) throws IOException {
    EventType type = header.getEventType();
    if (type == EventType.HEARTBEAT) {
      // It passes over the transactions that a reader by GTID is not sent.
      if (text(body(header, connection, checksumBytes), 0).equals(file.name())) {
        end = Math.max(end, header.getNextPosition());
      }
      return new Event(type, 0, 0, file, end, end, new byte[0]);
    } else if (type == EventType.ROTATE) {
      byte[] body = body(header, connection, checksumBytes);
      file = new File(text(body, Long.BYTES), 0);
      end = new ByteArrayInputStream(body).readLong(Long.BYTES);
      return null;
    }
    // A header has 32 bits for a place, and one transaction can make a file longer than that.
    start = end;
    if (header.getNextPosition() != 0) {
      end += (header.getNextPosition() - end) & 0xffffffffL;
      start = end - header.getEventLength();
    }
    if (type == EventType.FORMAT_DESCRIPTION) {
      file = new File(file.name(), header.getTimestamp() / 1000);
      Event format = event(header, connection, CHECKSUM_BYTES);
      checksumBytes = format.body()[format.body().length - 1] == 0 ? 0 : CHECKSUM_BYTES;
      return format;
    } else if (type == EventType.TRANSACTION_PAYLOAD) {
      unpack(Math.toIntExact(header.getDataLength() - checksumBytes));
      return null;
    }
    return event(header, connection, checksumBytes);
  }

  private void unpack(int bytes) throws IOException {
    packed =
        new ByteArrayInputStream(connection) {
          @Override
          public void close() {}
        };
    packed.enterBlock(bytes);
    long compression = UNCOMPRESSED;
    for (int field = packed.readPackedInteger(); field != 0; field = packed.readPackedInteger()) {
      byte[] value = packed.read(packed.readPackedInteger());
      if (field == COMPRESSION_FIELD) {
        compression = new ByteArrayInputStream(value).readPackedInteger();
      }
    }
    if (compression != ZSTD && compression != UNCOMPRESSED) {
      throw Cause.UNLOGGED_CHANGE.refusal(
          "The transaction in %s at %d is compressed, but not with zstd."
              .formatted(file.name(), start),
          "turn binlog_transaction_compression off, then " + Refusal.REFILL_ALL);
    }
    unpacked =
        new BufferedInputStream(
            compression == ZSTD ? new ZstdInputStreamNoFinalizer(packed) : packed);
  }

  private Event event(EventHeaderV4 header, InputStream from, int checksum) throws IOException {
    byte[] body = body(header, from, checksum);
    return new Event(
        header.getEventType(), header.getFlags(), header.getTimestamp(), file, start, end, body);
  }

  private static byte[] body(EventHeaderV4 header, InputStream from, int checksum)
      throws IOException {
    long length = header.getDataLength() - checksum;
    byte[] body = new byte[UNREAD.contains(header.getEventType()) ? 0 : Math.toIntExact(length)];
    new DataInputStream(from).readFully(body);
    from.skipNBytes(header.getDataLength() - body.length);
    return body;
  }

  private static EventHeaderV4 header(byte[] bytes) throws IOException {
    return new EventHeaderV4Deserializer().deserialize(new ByteArrayInputStream(bytes));
  }

  private static String text(byte[] bytes, int from) {
    return new String(bytes, from, bytes.length - from, StandardCharsets.UTF_8);
  }

  @Override
  public void close() throws IOException {
    try (connection) {
      if (unpacked != null) {
        unpacked.close();
      }
    }
  }
}
