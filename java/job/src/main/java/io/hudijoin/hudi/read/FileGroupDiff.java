package io.hudijoin.hudi.read;

import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.row.Rows;
import org.apache.flink.shaded.guava31.com.google.common.collect.AbstractIterator;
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
 * one. Either version may give a row that is marked as deleted as its DELETE.
 */
final class FileGroupDiff extends AbstractIterator<RowData> implements CloseableIterator<RowData> {
  private final CloseableIterator<RowData> before;
  private final CloseableIterator<RowData> after;
  private final RecordKeys keys;
  private RowData unmatched;

  FileGroupDiff(
      CloseableIterator<RowData> before, CloseableIterator<RowData> after, RecordKeys keys) {
    this.before = before;
    this.after = after;
    this.keys = keys;
  }

  @Override
  protected RowData computeNext() {
    while (true) {
      RowData now = unmatched == null && after.hasNext() ? after.next() : unmatched;
      unmatched = null;
      if (!before.hasNext()) {
        return now == null ? endOfData() : now;
      }
      RowData old = before.next();
      if (!old.equals(now)) {
        String key = keys.place(old).recordKey();
        if (now != null && key.equals(keys.place(now).recordKey())) {
          now.setRowKind(Rows.isDelete(now) ? RowKind.DELETE : RowKind.UPDATE_AFTER);
          return now;
        }
        unmatched = now;
        return keys.deleteOf(key);
      }
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(before, after);
  }
}
