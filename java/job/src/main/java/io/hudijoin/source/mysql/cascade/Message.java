package io.hudijoin.source.mysql.cascade;

import io.hudijoin.codec.Json;
import io.hudijoin.source.mysql.table.TableName;
import java.util.Set;
import java.util.function.LongConsumer;

/** The calls of {@link Cascades}, as bytes on their way from a source. They are never stored. */
public final class Message {
  private record Definition(CascadeGraph graph, Set<TableName> unread) {}

  private static final long DEFINE = 0;
  private static final long READ = 1;
  private static final long LOGGED = 2;
  private static final long LOGGED_UNCHECKED = 3;
  private static final long UNREADABLE = 4;

  private Message() {}

  public static byte[] define(CascadeGraph graph, Set<TableName> unread) {
    return Cells.encode(DEFINE, 0L, Json.print(new Definition(graph, unread)));
  }

  public static byte[] read(int table, Object[] row) {
    return Cells.encode(READ, (long) table, Cells.encode(row));
  }

  public static byte[] logged(
      int table, Object[] before, Object[] after, boolean checked, long millis) {
    long kind = checked ? LOGGED : LOGGED_UNCHECKED;
    return Cells.encode(kind, (long) table, Cells.encode(before), Cells.encode(after), millis);
  }

  public static byte[] unreadable(int table) {
    return Cells.encode(UNREADABLE, (long) table);
  }

  /** {@code time} is first told when a logged change was made. */
  public static void deliver(byte[] message, Cascades to, LongConsumer time) {
    Object[] parts = Cells.decode(message);
    long kind = (Long) parts[0];
    int table = ((Long) parts[1]).intValue();
    if (kind == DEFINE) {
      Definition definition = Json.parse((String) parts[2], Definition.class);
      to.define(definition.graph, definition.unread);
    } else if (kind == READ) {
      to.read(table, Cells.decode((byte[]) parts[2]));
    } else if (kind == UNREADABLE) {
      to.unreadable(table);
    } else {
      time.accept((Long) parts[4]);
      to.logged(
          table, Cells.decode((byte[]) parts[2]), Cells.decode((byte[]) parts[3]), kind == LOGGED);
    }
  }
}
