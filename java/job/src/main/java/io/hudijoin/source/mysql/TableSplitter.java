package io.hudijoin.source.mysql;

import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.progress.CounterUpdate;
import io.hudijoin.progress.Effort;
import io.hudijoin.progress.HeldRows;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Rows;
import io.hudijoin.source.mysql.cascade.flink.CascadeHost;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/**
 * Sends each change of a server to its table's side output, and with them those of its cascades.
 * The main output is progress: rows of the snapshot per table, and the binlog position.
 */
final class TableSplitter extends OneInputOperator<Captured, CounterUpdate> {
  private static final long TICK_MILLIS = 1000;
  private static final long WORK_MILLIS = 50;

  private final List<CapturedTable> tables;
  private final CascadeHost.Setup setup;
  private transient List<OutputTag<RowData>> tags;
  private transient List<Rows> rows;
  private transient List<KeyOf> keys;
  private transient List<String> scans;
  private transient HeldRows held;
  private transient long[] loaded;
  private transient boolean inBinlog;
  private transient boolean ahead;
  private transient boolean working;

  /** Null in all tasks but the one that has the key of the binlog. */
  private transient CascadeHost cascades;

  TableSplitter(CascadeHost.Setup setup) {
    tables = setup.spec().tables();
    this.setup = setup;
  }

  /** A single task has every key, so it can stay chained to the source. */
  static KeyedStream<Captured, Integer> keyed(DataStream<Captured> changes) {
    return changes.getParallelism() == 1
        ? DataStreamUtils.reinterpretAsKeyedStream(changes, Captured::key, Types.INT)
        : changes.keyBy(Captured::key, Types.INT);
  }

  static OutputTag<RowData> tag(CapturedTable table) {
    return new OutputTag<>(table.scan(), table.schema().rowType());
  }

  /** Held rows come to the task of the binlog, which sees all their later changes. */
  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    scans = tables.stream().map(CapturedTable::scan).toList();
    Predicate<HeldRows.Entry> isOwn =
        entry -> CascadeHost.belongsIn(task()) && scans.contains(entry.part());
    held =
        new HeldRows(setup.store(), setup.source(), task(), context.getOperatorStateStore(), isOwn);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    held.save(context.getCheckpointId());
  }

  @Override
  public void open() throws Exception {
    keys = tables.stream().map(table -> new KeyOf(table.schema())).toList();
    tags = tables.stream().map(TableSplitter::tag).toList();
    rows = tables.stream().map(table -> new Rows(table.schema().columns())).toList();
    loaded = new long[tables.size()];
    if (CascadeHost.belongsIn(task())) {
      own(Effort.watch(getContainingTask().getEnvironment(), setup.store()));
      cascades = own(new CascadeHost(setup, getKeyedStateBackend(), this::put));
    }
    later(TICK_MILLIS, this::tick);
  }

  @Override
  protected void process(Captured change) {
    if (change.position() != ProgressEntry.IN_SNAPSHOT) {
      if (!inBinlog) {
        inBinlog = true;
        // Tells the taps of verify that this is the task which the binlog passes through.
        output.emitWatermark(new Watermark(0));
      }
      cascades.advance(change.position());
      ahead = change.ahead();
    }
    if (change.table() == Captured.FOR_CASCADES) {
      cascades.take(change.row());
    } else if (change.table() == Captured.DEFINED) {
      emit(new CounterUpdate(ProgressEntry.IN_SNAPSHOT, Map.of(ProgressEntry.DEFINITIONS, 1L)));
    } else if (change.table() == Captured.RUN) {
      RowRun.forEach(change.row(), this::put);
    } else if (change.row() != null) {
      put(change.row(), change.table());
    }
    workSoon(WORK_MILLIS);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
    if (cascades != null) {
      Map<String, Long> owing = Map.of(ProgressEntry.OWING, cascades.save(checkpoint, ahead));
      emit(new CounterUpdate(ProgressEntry.IN_SNAPSHOT, owing));
      cascades
          .doubt()
          .ifPresent(why -> setup.store().cuts().doubt(checkpoint, setup.source(), 0, why));
    }
    report();
  }

  private void put(byte[] row, int table) {
    if (table == Captured.HELD) {
      hold(StreamRows.Held.of(row));
      return;
    }
    RowData change = rows.get(table).view(row);
    if (held.holdsAny(scans.get(table))) {
      held.release(scans.get(table), keys.get(table).hex(change));
    }
    emit(tags.get(table), change);
    loaded[table] += inBinlog ? 0 : 1;
  }

  private void hold(StreamRows.Held bad) {
    String scan = scans.get(bad.stream());
    if (bad.row() == null) {
      held.release(scan, bad.id());
    } else {
      held.hold(new HeldRows.Entry(scan, bad.id(), bad.row()), tables.get(bad.stream()).name());
    }
  }

  private void tick() {
    report();
    workSoon(WORK_MILLIS);
    later(TICK_MILLIS, this::tick);
  }

  /** The pause between two steps lets the binlog and checkpoints through. */
  private void work() {
    working = false;
    workSoon(cascades.work() ? WORK_MILLIS / 10 : WORK_MILLIS);
  }

  private void workSoon(long millis) {
    if (inBinlog && !working && cascades.hasWork()) {
      working = true;
      later(millis, this::work);
    }
  }

  private void report() {
    Map<String, Long> counts = new HashMap<>();
    for (int i = 0; i < loaded.length; i++) {
      counts.put(tables.get(i).name(), loaded[i]);
    }
    Arrays.fill(loaded, 0);
    if (cascades != null) {
      counts.put(CascadeHost.STEPS, cascades.takeSteps());
    }
    long position = cascades == null ? ProgressEntry.IN_SNAPSHOT : cascades.complete();
    emit(new CounterUpdate(position, counts));
  }
}
