package io.hudijoin.topology;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.ParallelRows;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.join.ttl.Mirror;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.shaded.guava31.com.google.common.collect.Streams;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Hudi table as the mirror that a join repairs from.
 *
 * @param name its name in the job. Null if the join reads the files of a table from outside the
 *     job, which are then never behind
 * @param shared whether the join and the mirror have one source, so that a checkpoint cuts both at
 *     one place
 */
public record HudiMirror(TableSpec table, ProgressStore progress, String name, boolean shared)
    implements Mirror<RowData> {
  private static final Logger LOG = LoggerFactory.getLogger(HudiMirror.class);

  /** The table that a scan reads, or else the plan's mirror of the scan. */
  static HudiMirror of(Plan plan, Node.Scan scan, ProgressStore progress) {
    Optional<TableSpec> read = scan.hudiTable();
    if (read.isPresent()) {
      String own = scan instanceof Node.HudiScan hudi ? hudi.writer() : null;
      return new HudiMirror(read.get(), progress, own, true);
    }
    Plan.Table copy = plan.mirror(scan).orElseThrow();
    TableInfo info = copy.forWriting().info();
    List<String> stored = info.schema().names();
    List<String> wanted = scan.schema().names();
    // A column that the mirror lacks is NULL. Avro may not allow its name, and rows go by position.
    UnaryOperator<String> readable =
        name -> stored.contains(name) ? name : "_hoodie_absent_" + wanted.indexOf(name);
    TableSpec table =
        TableSpec.forReading(copy.write().path(), info.with(scan.schema().renamed(readable)));
    return new HudiMirror(table, progress, copy.name(), copy.input().equals(scan));
  }

  /**
   * With sources of their own, either can be ahead. A checkpoint is then covered once the mirror
   * holds all that the source held when it was observed after that checkpoint was complete. The
   * join's position would not do, since the rows of a snapshot are newer than the position that
   * follows it. The monitor keeps the order of these events, so no clock is read.
   */
  @Override
  public long covers(long completed) {
    if (shared) {
      return name == null ? completed : progress.read(ProgressStore.table(name)).checkpoint();
    }
    long observed = progress.read(ProgressStore.asOfCheckpoint(name)).position();
    return Math.min(completed, Math.max(0, observed));
  }

  @Override
  public Stream<RowData> scan(List<RowData> keys) {
    List<Integer> buckets =
        keys == null || table.info().foreign()
            ? IntStream.range(0, table.info().buckets()).boxed().toList()
            : keys.stream()
                .map(new RecordKeys(table.info())::place)
                .map(RecordKeys.Place::bucket)
                .distinct()
                .toList();
    LOG.info(
        "A TTL repair reads {} of the {} buckets of {}",
        buckets.size(),
        table.info().buckets(),
        table.path());
    CloseableIterator<RowData> rows = new ParallelRows(table, buckets);
    return Streams.stream(rows).onClose(() -> IOUtils.closeQuietly(rows));
  }
}
