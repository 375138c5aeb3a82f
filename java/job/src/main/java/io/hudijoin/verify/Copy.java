package io.hudijoin.verify;

import io.hudijoin.row.Schema;
import io.hudijoin.verify.batch.BatchSource;
import io.hudijoin.verify.batch.Packer;
import io.hudijoin.verify.batch.Scratch.Space;
import io.hudijoin.verify.tap.Line;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * A table's rows as they were read, which the log of its tap brings up to a checkpoint.
 *
 * <p>A row that changed during the reading is in the log, so it does not matter which of its
 * versions was read.
 *
 * @param line null if the job is not running
 */
record Copy(Schema schema, Packer packer, Space rows, Line line, boolean hidesLosses)
    implements BatchSource {
  /** {@code changed} hears the key of each change. */
  void advance(long checkpoint, Consumer<byte[]> changed) throws IOException {
    line.readTo(checkpoint, change -> changed.accept(apply(change)));
  }

  /** Takes an upsert or a delete, and returns its key. */
  byte[] apply(byte[] change) {
    byte[] key = packer.key(change);
    if (packer.isDelete(change)) {
      rows.remove(key);
    } else {
      rows.put(key, change);
    }
    return key;
  }
}
