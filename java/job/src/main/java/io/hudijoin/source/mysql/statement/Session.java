package io.hudijoin.source.mysql.statement;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * What the binlog tells of the session that ran a statement. A collation is its id, or 0.
 *
 * @param timeZone null unless the statement converted a time
 * @param explicitTimestamps otherwise a TIMESTAMP is NOT NULL unless it says NULL
 * @param updatedTables a bit for each table that an UPDATE of several changes, in the order of
 *     their names
 * @param databases those of all tables that a write opened, those of triggers, functions and views
 *     included. MySQL lists none if there are over 16, or if a foreign key refers to one of the
 *     tables. Null for a statement that the server made up itself
 */
public record Session(
    int options,
    long sqlMode,
    String timeZone,
    int clientCollation,
    int serverCollation,
    int utf8mb4Collation,
    boolean explicitTimestamps,
    long updatedTables,
    List<String> databases) {
  /** For a definition that the server has printed, which leaves nothing unsaid. */
  public static final Session PRINTING = of(new byte[] {16, 1});

  private static final long REAL_AS_FLOAT = 1L;
  private static final long MAXDB = 1L << 12;
  private static final long STRICT = 1L << 21 | 1L << 22;
  private static final long PAD_CHAR_TO_FULL_LENGTH = 1L << 31;
  private static final int NO_FOREIGN_KEY_CHECKS = 1 << 26;
  private static final int UNLISTED = 254;

  /** A query event's status variables. Each starts with a code, and none states its length. */
  public static Session of(byte[] variables) {
    int options = 0;
    long sqlMode = 0;
    String zone = null;
    int client = 0;
    int server = 0;
    int utf8mb4 = 0;
    boolean explicit = false;
    long updated = 0;
    List<String> opened = null;
    ByteBuffer in = ByteBuffer.wrap(variables).order(ByteOrder.LITTLE_ENDIAN);
    while (in.hasRemaining()) {
      switch (in.get()) {
        case 0 -> options = in.getInt();
        case 3, 10 -> in.getInt();
        case 1 -> sqlMode = in.getLong();
        case 4 -> {
          client = in.getChar();
          in.getChar();
          server = in.getChar();
        }
        case 5 -> zone = text(in);
        case 6 -> text(in);
        case 7, 8 -> in.getChar();
        case 9 -> updated = in.getLong();
        case 11 -> {
          text(in);
          text(in);
        }
        case 12 -> opened = names(in);
        case 13 -> in.get(new byte[3]);
        case 16 -> explicit = in.get() != 0;
        case 17 -> in.getLong();
        case 18 -> utf8mb4 = in.getChar();
        default -> in.position(in.limit());
      }
    }
    return new Session(options, sqlMode, zone, client, server, utf8mb4, explicit, updated, opened);
  }

  private static String text(ByteBuffer in) {
    byte[] text = new byte[Byte.toUnsignedInt(in.get())];
    in.get(text);
    return new String(text, StandardCharsets.UTF_8);
  }

  private static List<String> names(ByteBuffer in) {
    List<String> names = new ArrayList<>();
    int count = Byte.toUnsignedInt(in.get());
    while (count != UNLISTED && names.size() < count) {
      int start = in.position();
      int length = 0;
      while (in.get() != 0) {
        length++;
      }
      names.add(new String(in.array(), start, length, StandardCharsets.UTF_8));
    }
    return names.contains("") ? List.of() : names;
  }

  public boolean checksForeignKeys() {
    return (options & NO_FOREIGN_KEY_CHECKS) == 0;
  }

  /** It fails where another would cut a value or replace a NULL. */
  public boolean strict() {
    return (sqlMode & STRICT) != 0;
  }

  public boolean padsChar() {
    return (sqlMode & PAD_CHAR_TO_FULL_LENGTH) != 0;
  }

  public boolean realIsFloat() {
    return (sqlMode & REAL_AS_FLOAT) != 0;
  }

  public boolean timestampIsDatetime() {
    return (sqlMode & MAXDB) != 0;
  }
}
