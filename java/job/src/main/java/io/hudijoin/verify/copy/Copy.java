package io.hudijoin.verify.copy;

import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A table's packed rows by their keys, as they were read.
 *
 * @param hidesLosses whether the job can miss a change of it, with no mirror to show which
 * @param unknown the columns that only the job's own stream has, such as the time of a change
 */
public record Copy(
    Schema schema, Packer packer, Scratch.Space rows, boolean hidesLosses, List<String> unknown) {
  /** Takes an upsert or a delete, and returns its key. */
  public byte[] apply(byte[] change) {
    byte[] key = packer.key(change);
    if (Rows.isDelete(Rows.view(change, schema.columns().size()))) {
      rows.remove(key);
    } else {
      rows.put(key, change);
    }
    return key;
  }

  /** The values of a row as a table shows them, with NULL in some columns. Null for no row. */
  public Object[] shown(byte[] row, List<String> without) {
    if (row == null) {
      return null;
    }
    Object[] values = packer.shown(row);
    IntStream.of(schema.positions(without)).forEach(position -> values[position] = null);
    return values;
  }
}
