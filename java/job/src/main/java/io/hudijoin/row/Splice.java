package io.hudijoin.row;

import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.types.RowKind;

/**
 * Makes a packed row from columns of others, by copying bytes. It gives what {@link Rows#pack}
 * gives for their values.
 *
 * <p>A packed row has a header byte, a null bit for each column, and a word for each. A value that
 * does not fit its word lies behind the words, and the word holds its offset and length.
 */
public final class Splice implements Serializable {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final int LONG_DECIMAL_BYTES = 16;

  /** Marks a column whose values all lie in their words. */
  private static final int NONE = 0;

  /** Marks one whose length is in the word, unless the word's top bit says that the value is. */
  private static final int VARYING = -1;

  private final int[] parts;
  private final int[] positions;
  private final int[] wordsAt;
  private final int[] bytesBehind;

  /** Each column is taken by name from the last part that has it. */
  public Splice(List<Column> columns, List<List<Column>> from) {
    parts = new int[columns.size()];
    positions = new int[parts.length];
    wordsAt = new int[parts.length];
    for (int part = 0; part < from.size(); part++) {
      List<String> names = from.get(part).stream().map(Column::name).toList();
      for (int i = 0; i < parts.length; i++) {
        int position = names.indexOf(columns.get(i).name());
        if (position >= 0) {
          parts[i] = part;
          positions[i] = position;
          wordsAt[i] = wordAt(position, names.size());
        }
      }
    }
    bytesBehind = columns.stream().mapToInt(Splice::bytesBehind).toArray();
  }

  /** The columns of a part that is null, or past the last, are NULL. So are those of no part. */
  public byte[] of(byte[][] rows, boolean delete) {
    int end = wordAt(parts.length, parts.length);
    int size = end;
    for (int i = 0; i < parts.length; i++) {
      byte[] from = bytesBehind[i] == NONE ? null : holder(rows, i);
      size += from == null ? 0 : behind(i, (long) WORDS.get(from, wordsAt[i]));
    }
    byte[] row = new byte[size];
    row[0] = (delete ? RowKind.DELETE : RowKind.INSERT).toByteValue();
    for (int i = 0; i < parts.length; i++) {
      byte[] from = holder(rows, i);
      if (from == null) {
        row[1 + i / Byte.SIZE] |= (byte) (1 << i % Byte.SIZE);
        continue;
      }
      long word = (long) WORDS.get(from, wordsAt[i]);
      int length = behind(i, word);
      if (length > 0) {
        System.arraycopy(from, (int) (word >>> Integer.SIZE), row, end, length);
        word = (long) end << Integer.SIZE | word & 0xFFFFFFFFL;
        end += length;
      }
      WORDS.set(row, wordAt(i, parts.length), word);
    }
    return row;
  }

  /** The part that has the column's value, or null if that is NULL. */
  private byte[] holder(byte[][] rows, int column) {
    byte[] from = wordsAt[column] > 0 && parts[column] < rows.length ? rows[parts[column]] : null;
    int at = positions[column];
    return from == null || (from[1 + at / Byte.SIZE] >> at % Byte.SIZE & 1) != 0 ? null : from;
  }

  private int behind(int column, long word) {
    if (bytesBehind[column] != VARYING) {
      return bytesBehind[column];
    }
    return word < 0 ? 0 : (int) word + Long.BYTES - 1 & -Long.BYTES;
  }

  private static int wordAt(int position, int columns) {
    return BinaryRowData.calculateBitSetWidthInBytes(columns) + position * Long.BYTES;
  }

  private static int bytesBehind(Column column) {
    return switch (column.kind()) {
      case BOOLEAN, INT, BIGINT, FLOAT, DOUBLE, DATE, TIME -> NONE;
      case DECIMAL -> DecimalData.isCompact(column.precision()) ? NONE : LONG_DECIMAL_BYTES;
      case DATETIME, TIMESTAMP -> Long.BYTES;
      case STRING, BYTES, ARRAY -> VARYING;
    };
  }
}
