package io.hudijoin.source.mysql.statement;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** What the binlog tells of the session that ran a statement. A collation is its id, or 0. */
public final class Session {
  /** For a definition that the server has printed, which leaves nothing unsaid. */
  public static final Session PRINTING = new Session(new byte[] {16, 1});

  private static final long REAL_AS_FLOAT = 1L;
  private static final long MAXDB = 1L << 12;
  private static final long STRICT = 1L << 21 | 1L << 22;
  private static final long PAD_CHAR_TO_FULL_LENGTH = 1L << 31;
  private static final int NO_FOREIGN_KEY_CHECKS = 1 << 26;
  private static final int UNLISTED = 254;

  private int options;
  private long sqlMode;
  private String timeZone;
  private int clientCollation;
  private int serverCollation;
  private int utf8mb4Collation;
  private boolean explicitTimestamps;
  private long updatedTables;
  private List<String> databases;

  /** A query event's status variables. Each starts with a code, and none states its length. */
  public Session(byte[] variables) {
    ByteBuffer in = ByteBuffer.wrap(variables).order(ByteOrder.LITTLE_ENDIAN);
    while (in.hasRemaining()) {
      switch (in.get()) {
        case 0 -> options = in.getInt();
        case 3, 10 -> in.getInt();
        case 1 -> sqlMode = in.getLong();
        case 4 -> {
          clientCollation = in.getChar();
          in.getChar();
          serverCollation = in.getChar();
        }
        case 5 -> timeZone = text(in);
        case 6 -> text(in);
        case 7, 8 -> in.getChar();
        case 9 -> updatedTables = in.getLong();
        case 11 -> {
          text(in);
          text(in);
        }
        case 12 -> databases = names(in);
        case 13 -> in.get(new byte[3]);
        case 16 -> explicitTimestamps = in.get() != 0;
        case 17 -> in.getLong();
        case 18 -> utf8mb4Collation = in.getChar();
        default -> in.position(in.limit());
      }
    }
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

  public int clientCollation() {
    return clientCollation;
  }

  /**
   * The databases of all tables that a write opened, those of triggers, functions and views
   * included. MySQL lists none if there are over 16, or if a foreign key refers to one of the
   * tables. Null for a statement that the server made up itself.
   */
  public List<String> databases() {
    return databases;
  }

  long sqlMode() {
    return sqlMode;
  }

  /** Null unless the statement converted a time. */
  public String timeZone() {
    return timeZone;
  }

  public boolean checksForeignKeys() {
    return (options & NO_FOREIGN_KEY_CHECKS) == 0;
  }

  public int serverCollation() {
    return serverCollation;
  }

  public int utf8mb4Collation() {
    return utf8mb4Collation;
  }

  /** Otherwise a TIMESTAMP is NOT NULL unless it says NULL. */
  public boolean explicitTimestamps() {
    return explicitTimestamps;
  }

  /** A bit for each table that an UPDATE of several changes, in the order of their names. */
  long updatedTables() {
    return updatedTables;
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
