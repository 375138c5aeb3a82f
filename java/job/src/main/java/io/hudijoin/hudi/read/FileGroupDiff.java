package io.hudijoin.hudi.read;

import io.hudijoin.hudi.rows.RecordKeys;
import java.util.NoSuchElementException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;

/**
 * The changes that turn one version of a file group into another, in constant memory: a DELETE, an
 * UPDATE_AFTER, or an INSERT of a key that is new to the group.
 *
 * <p>It walks both in step, since a merge keeps the order of rows and adds new ones at the end. A
 * row that is out of order comes as a DELETE and an INSERT, which {@link PartitionMoves} folds into
 * one.
 */
final class FileGroupDiff implements CloseableIterator<RowData> {
  private final CloseableIterator<RowData> before;
  private final CloseableIterator<RowData> after;
  private final RecordKeys keys;
  private RowData unmatched;
  private RowData change;

  FileGroupDiff(
      CloseableIterator<RowData> before, CloseableIterator<RowData> after, RecordKeys keys) {
    this.before = before;
    this.after = after;
    this.keys = keys;
  }

  @Override
  public boolean hasNext() {
    while (change == null) {
      if (unmatched == null && after.hasNext()) {
        unmatched = after.next();
      }
      if (!before.hasNext()) {
        change = unmatched;
        unmatched = null;
        return change != null;
      }
      compare(before.next());
    }
    return true;
  }

  private void compare(RowData old) {
    if (old.equals(unmatched)) {
      unmatched = null;
      return;
    }
    String key = keys.place(old).recordKey();
    if (unmatched != null && key.equals(keys.place(unmatched).recordKey())) {
      change = unmatched;
      change.setRowKind(RowKind.UPDATE_AFTER);
      unmatched = null;
    } else {
      change = keys.deleteOf(key);
    }
  }

  @Override
  public RowData next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    RowData next = change;
    change = null;
    return next;
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(before, after);
  }
}
