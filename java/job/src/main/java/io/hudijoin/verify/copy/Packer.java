package io.hudijoin.verify.copy;

import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.row.ZeroDate;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Turns the values of a row into bytes and back, and gives its key. Not thread-safe. */
public final class Packer {
  private final List<Column> columns;
  private final int[] key;
  private final int[] all;
  private final Rows rows;

  public Packer(Schema schema) {
    this(schema.columns(), schema.positions(schema.key()));
  }

  public Packer(List<Column> columns, int[] key) {
    this.columns = columns;
    this.key = key;
    all = IntStream.range(0, columns.size()).toArray();
    rows = new Rows(columns);
  }

  public byte[] pack(Object[] row) {
    return rows.pack(row, false);
  }

  public Object[] unpack(byte[] row) {
    return rows.get(rows.view(row), all);
  }

  /** The values as a table shows them. */
  public Object[] shown(byte[] row) {
    return ZeroDate.toNull(unpack(row), columns);
  }

  public byte[] key(Object[] row) {
    return KeySpelling.of(Rows.pick(row, key));
  }

  /** Of a packed row or a packed delete. */
  public byte[] key(byte[] row) {
    return KeySpelling.of(rows.get(rows.view(row), key));
  }

  /** A row that holds a key and NULLs. Null if no row can have that key. */
  public Object[] keyRow(byte[] bytes) {
    Object[] row = new Object[columns.size()];
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      for (int position : key) {
        row[position] = KeySpelling.read(in, columns.get(position));
      }
    } catch (RuntimeException malformed) {
      return null;
    }
    return Arrays.equals(bytes, key(row)) ? row : null;
  }

  /** The packed delete of a key. Null if no row can have it. */
  public byte[] delete(byte[] bytes) {
    Object[] row = keyRow(bytes);
    return row == null ? null : rows.pack(row, true);
  }
}
