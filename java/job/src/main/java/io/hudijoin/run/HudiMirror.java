package io.hudijoin.run;

import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableReader;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.join.Mirror;
import java.io.IOException;
import java.io.UncheckedIOException;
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
    return new Buckets();
  }

  /** Each bucket is read at the newest commit, so a long scan asks for no file that is cleaned. */
  private final class Buckets implements Mirror.Scan<RowData> {
    private final Timeline timeline = new Timeline(table);
    private final TableReader reader = new TableReader(table);
    private CloseableIterator<RowData> rows = CloseableIterator.empty();
    private int nextBucket;

    @Override
    public boolean advance(Consumer<RowData> to) {
      if (rows.hasNext()) {
        to.accept(rows.next());
        return true;
      }
      close();
      Commit newest = timeline.last();
      if (nextBucket == table.info().buckets() || newest.equals(Commit.NONE)) {
        return false;
      }
      try {
        rows = reader.snapshot(nextBucket++, newest);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return true;
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(rows);
      rows = CloseableIterator.empty();
    }
  }
}
