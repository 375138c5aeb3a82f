package io.hudijoin.source.mysql.cascade;

import io.hudijoin.codec.Json;
import io.hudijoin.codec.Wire;
import io.hudijoin.source.mysql.table.TableName;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.function.ThrowingConsumer;

/** The calls of {@link Cascades}, as bytes on their way from a source. They are never stored. */
public final class Message {
  private static final int DEFINE = 0;
  private static final int READ = 1;
  private static final int LOGGED = 2;
  private static final int UNREADABLE = 3;

  private record Definition(CascadeGraph graph, Set<TableName> unread) {}

  private Message() {}

  public static byte[] define(CascadeGraph graph, Set<TableName> unread) {
    return write(DEFINE, out -> Wire.writeText(Json.print(new Definition(graph, unread)), out));
  }

  public static byte[] read(int table, Object[] row) {
    return write(
        READ,
        out -> {
          Wire.writeCount(table, out);
          Cells.write(row, out);
        });
  }

  public static byte[] logged(int table, Object[] before, Object[] after, boolean checked) {
    return write(
        LOGGED,
        out -> {
          Wire.writeCount(table, out);
          Cells.write(before, out);
          Cells.write(after, out);
          out.writeBoolean(checked);
        });
  }

  public static byte[] unreadable(int table) {
    return write(UNREADABLE, out -> Wire.writeCount(table, out));
  }

  public static void deliver(byte[] message, Cascades to) throws IOException {
    DataInput in = new DataInputDeserializer(message);
    switch (in.readByte()) {
      case DEFINE -> {
        Definition definition = Json.parse(Wire.readText(in), Definition.class);
        to.define(definition.graph, definition.unread);
      }
      case READ -> to.read((int) Wire.readCount(in), Cells.read(in));
      case LOGGED ->
          to.logged((int) Wire.readCount(in), Cells.read(in), Cells.read(in), in.readBoolean());
      default -> to.unreadable((int) Wire.readCount(in));
    }
  }

  private static byte[] write(int kind, ThrowingConsumer<DataOutput, IOException> body) {
    DataOutputSerializer out = new DataOutputSerializer(256);
    try {
      out.write(kind);
      body.accept(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.getCopyOfBuffer();
  }
}
