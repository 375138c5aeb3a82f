package io.hudijoin.topology;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.join.ttl.Mirror;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;

/** A Hudi table as the mirror that a join repairs from. */
record HudiMirror(TableSpec table, Coverage coverage) implements Mirror<RowData> {
  @Override
  public long covers(long completed) {
    return coverage.covers(completed);
  }

  @Override
  public Mirror.Scan<RowData> scan() {
    return new Reading(SnapshotReader.rows(table));
  }

  private record Reading(CloseableIterator<RowData> rows) implements Mirror.Scan<RowData> {
    @Override
    public boolean advance(Consumer<RowData> to) {
      boolean more = rows.hasNext();
      if (more) {
        to.accept(rows.next());
      }
      return more;
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(rows);
    }
  }
}
