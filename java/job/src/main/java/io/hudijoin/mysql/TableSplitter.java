package io.hudijoin.mysql;

import io.hudijoin.progress.Note;
import io.hudijoin.progress.Tally;
import io.hudijoin.row.Rows;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/**
 * Sends each change of a server to its table's side output. The main output is progress: rows of
 * the snapshot per table, and the binlog position.
 */
final class TableSplitter extends AbstractStreamOperator<Tally>
    implements OneInputStreamOperator<Captured, Tally> {
  private static final long serialVersionUID = 1L;
  private static final long TICK_MILLIS = 1000;

  private final List<CapturedTable> tables;
  private transient List<OutputTag<RowData>> tags;
  private transient List<Rows> rows;
  private transient long[] loaded;
  private transient long position;

  TableSplitter(List<CapturedTable> tables) {
    this.tables = tables;
  }

  static OutputTag<RowData> tag(CapturedTable table) {
    return new OutputTag<>(table.name(), table.schema().rowType());
  }

  @Override
  public void open() {
    tags = tables.stream().map(TableSplitter::tag).toList();
    rows = tables.stream().map(table -> new Rows(table.schema().columns())).toList();
    loaded = new long[tables.size()];
    position = Note.IN_SNAPSHOT;
    scheduleTick();
  }

  @Override
  public void processElement(StreamRecord<Captured> element) {
    Captured change = element.getValue();
    if (position == Note.IN_SNAPSHOT && change.position() != Note.IN_SNAPSHOT) {
      // Tells the taps of verify that this is the task which reads the binlog.
      output.emitWatermark(new Watermark(0));
    }
    position = Math.max(position, change.position());
    if (change.row() != null) {
      output.collect(
          tags.get(change.table()),
          new StreamRecord<>(rows.get(change.table()).view(change.row())));
      loaded[change.table()] += change.position() == Note.IN_SNAPSHOT ? 1 : 0;
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    report();
  }

  private void scheduleTick() {
    getProcessingTimeService()
        .registerTimer(
            getProcessingTimeService().getCurrentProcessingTime() + TICK_MILLIS, time -> tick());
  }

  private void tick() {
    report();
    scheduleTick();
  }

  private void report() {
    Map<String, Long> counts = new HashMap<>();
    for (int i = 0; i < loaded.length; i++) {
      counts.put(tables.get(i).name(), loaded[i]);
    }
    Arrays.fill(loaded, 0);
    output.collect(new StreamRecord<>(new Tally(position, counts)));
  }
}
