package io.hudijoin.topology;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.join.ttl.Mirror;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;

/** A Hudi table as the mirror that a join repairs from. */
record HudiMirror(TableSpec table, Coverage coverage) implements Mirror<RowData> {
  /** The table that a scan reads, or else the plan's mirror of the scan. */
  static HudiMirror of(Plan plan, Node.Scan scan, ProgressStore progress) {
    Optional<TableSpec> read = scan.hudiTable();
    if (read.isPresent()) {
      return new HudiMirror(read.get(), Coverage.always());
    }
    Plan.Table copy = plan.mirror(scan).orElseThrow();
    TableInfo info = copy.forWriting().info();
    List<String> stored = info.schema().names();
    List<String> wanted = scan.schema().names();
    // A column that the mirror lacks is NULL. Avro may not allow its name, and rows go by position.
    UnaryOperator<String> readable =
        name -> stored.contains(name) ? name : "_hoodie_absent_" + wanted.indexOf(name);
    return new HudiMirror(
        TableSpec.forReading(copy.write().path(), info.with(scan.schema().renamed(readable))),
        copy.input().equals(scan)
            ? Coverage.byCheckpoint(progress, copy.name())
            : Coverage.byObservation(progress, copy.name()));
  }

  @Override
  public long covers(long completed) {
    return coverage.covers(completed);
  }

  @Override
  public Mirror.Scan<RowData> scan() {
    CloseableIterator<RowData> rows = SnapshotReader.rows(table);
    return new Mirror.Scan<>() {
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
    };
  }
}
