package io.hudijoin.aggregate;

import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;

/**
 * What one row gives to one aggregate.
 *
 * @param rank sorts it among the others, and is the same for values that are not distinct. No rank
 *     is the start of another
 * @param value decides between equal ranks
 */
public record Cell(byte[] rank, byte[] value) {
  /** An array has null for each aggregate in which the row does not count. */
  static void writeAll(Cell[] cells, DataOutput out) throws IOException {
    Wire.writeCount(cells.length, out);
    for (Cell cell : cells) {
      Wire.writeBytes(cell == null ? null : cell.rank, out);
      if (cell != null) {
        Wire.writeBytes(cell.value, out);
      }
    }
  }

  static Cell[] readAll(DataInput in) throws IOException {
    Cell[] cells = new Cell[(int) Wire.readCount(in)];
    for (int i = 0; i < cells.length; i++) {
      byte[] rank = Wire.readBytes(in);
      cells[i] = rank == null ? null : new Cell(rank, Wire.readBytes(in));
    }
    return cells;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Cell that
        && Arrays.equals(rank, that.rank)
        && Arrays.equals(value, that.value);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(value);
  }
}
