package io.hudijoin.verify.tap;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.storage.Location;
import io.hudijoin.verify.copy.Packer;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.SerializableFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes a stream of keyed changes on. While a {@link Watch} lasts it also logs them, and adds the
 * rows of patches. It has no state, and a fault of the watch never fails the job.
 *
 * <p>A patched row never overrides a change. It is put out by the one task that the changes of its
 * key come through, which drops it if one has come since it was right. Any later one follows it
 * down the same channel.
 */
public final class Tap<T> extends OneInputOperator<T, T> {
  private static final Logger LOG = LoggerFactory.getLogger(Tap.class);

  /** Puts a row into a stream's form. {@code place} is null unless rows are dealt out by bucket. */
  public interface Wrap<T> extends Serializable {
    T wrap(RowData row, RecordKeys.Place place);
  }

  /**
   * Where a tap sits: behind a table that the job reads, or ahead of one that it writes.
   *
   * @param table the Hudi table whose buckets are dealt out, or null
   */
  public record Site(String id, Schema schema, boolean fromBinlog, TableInfo table)
      implements Serializable {
    public static Site of(Node.Scan scan) {
      TableInfo own =
          scan.hudiTable().map(TableSpec::info).filter(info -> !info.foreign()).orElse(null);
      return new Site(scan.id(), scan.schema(), scan.isFromBinlog(), own);
    }

    public static Site of(Plan.Table table) {
      TableInfo info = TableInfo.planned(table.write().path());
      return new Site(ProgressStore.table(table.name()), info.schema(), false, info);
    }
  }

  private final Location home;
  private final Site site;
  private final SerializableFunction<T, byte[]> unwrap;
  private final Wrap<T> wrap;
  private final Rows rows;
  private final RecordKeys keys;
  private final KeyOf key;
  private transient boolean readsBinlog;
  private transient Watch.Lookout lookout;
  private transient Watch watch;
  private transient Recorder recorder;

  private Tap(Location home, Site site, SerializableFunction<T, byte[]> unwrap, Wrap<T> wrap) {
    this.home = home;
    this.site = site;
    this.unwrap = unwrap;
    this.wrap = wrap;
    rows = new Rows(site.schema().columns());
    key = new KeyOf(site.schema());
    keys = site.table() == null ? null : new RecordKeys(site.table());
  }

  public static <T> SingleOutputStreamOperator<T> on(
      DataStream<T> changes,
      Location home,
      Site site,
      SerializableFunction<T, byte[]> unwrap,
      Wrap<T> wrap) {
    return changes
        .transform("tap", changes.getType(), new Tap<>(home, site, unwrap, wrap))
        .uid(site.id() + ":tap");
  }

  @Override
  protected void process(T change) {
    if (recorder != null) {
      try {
        recorder.passed(unwrap.apply(change));
      } catch (IOException e) {
        giveUp(e);
      }
    }
    emit(change);
  }

  /** A MySQL source sends one from the task that has taken up the binlog. */
  @Override
  public void processWatermark(Watermark mark) {
    readsBinlog = true;
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    for (byte[] row : record(checkpoint)) {
      RowData view = rows.view(row);
      emit(wrap.wrap(view, keys == null ? null : keys.place(view)));
    }
  }

  @Override
  public void open() {
    lookout = new Watch.Lookout();
    own(() -> IOUtils.closeQuietly(recorder));
  }

  private List<byte[]> record(long checkpoint) {
    try {
      Watch current = lookout.current(home, System.nanoTime()).orElse(null);
      if (current == null || !current.equals(watch)) {
        IOUtils.closeQuietly(recorder);
        recorder = null;
        watch = current;
        if (current != null) {
          int task = task().getIndexOfThisSubtask();
          recorder = new Recorder(current, site.id(), task, new Packer(site.schema()));
        }
      }
      return recorder == null ? List.of() : recorder.barrier(checkpoint, this::owns);
    } catch (IOException | UncheckedIOException e) {
      giveUp(e);
      return List.of();
    }
  }

  /**
   * Whether the changes of a row's key come through this task. One task reads a binlog, each has
   * some of a table's buckets in turn, and otherwise Flink deals out the primary key.
   */
  private boolean owns(byte[] row) {
    if (site.fromBinlog) {
      return readsBinlog;
    }
    int tasks = task().getNumberOfParallelSubtasks();
    int owner =
        keys != null
            ? keys.place(rows.view(row)).bucket() % tasks
            : KeyGroupRangeAssignment.assignKeyToParallelOperator(
                key.getKey(rows.view(row)), task().getMaxNumberOfParallelSubtasks(), tasks);
    return owner == task().getIndexOfThisSubtask();
  }

  private void giveUp(Exception cause) {
    LOG.warn("The tap of {} stops logging changes for verify", site.id(), cause);
    IOUtils.closeQuietly(recorder);
    recorder = null;
  }
}
