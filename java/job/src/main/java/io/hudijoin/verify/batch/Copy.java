package io.hudijoin.verify.batch;

import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;

/**
 * A table's packed rows by their keys, as they were read.
 *
 * @param hidesLosses whether the job can miss a change of it, with no mirror to show which
 */
public record Copy(Schema schema, Packer packer, Scratch.Space rows, boolean hidesLosses) {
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
}
