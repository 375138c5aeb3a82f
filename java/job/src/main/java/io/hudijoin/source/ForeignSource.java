package io.hudijoin.source;

import io.hudijoin.hudi.ForeignReader;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.View;
import io.hudijoin.progress.Board;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/**
 * The rows of a table that another tool writes, and then its changes. One task reads it, since a
 * key can move between any two of its file groups.
 */
public final class ForeignSource implements Source<RowData, ViewSplit, ViewSplit[]> {
  private static final long serialVersionUID = 1L;

  private final String id;
  private final TableSpec table;
  private final Board board;

  private ForeignSource(String id, TableSpec table, Board board) {
    this.id = id;
    this.table = table;
    this.board = board;
  }

  public static DataStream<RowData> read(
      StreamExecutionEnvironment env, String id, TableSpec table, Board board) {
    Schema schema = table.info().schema();
    KeyOf key = new KeyOf(schema);
    return env.fromSource(
            new ForeignSource(id, table, board),
            WatermarkStrategy.noWatermarks(),
            id,
            schema.rowType())
        .uid(id)
        .setParallelism(1)
        .keyBy(key, key.type())
        .transform("unique", schema.rowType(), new UniqueKeys(table))
        .uid(id + ":unique");
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SplitEnumerator<ViewSplit, ViewSplit[]> createEnumerator(
      SplitEnumeratorContext<ViewSplit> context) {
    return restoreEnumerator(context, new ViewSplit[] {new ViewSplit(View.NONE, null)});
  }

  @Override
  public SplitEnumerator<ViewSplit, ViewSplit[]> restoreEnumerator(
      SplitEnumeratorContext<ViewSplit> context, ViewSplit[] unassigned) {
    return new Dealer(context, new ArrayList<>(List.of(unassigned)));
  }

  @Override
  public SourceReader<RowData, ViewSplit> createReader(SourceReaderContext context) {
    return new ViewReader(new ForeignReader(table), note -> board.post(id, note));
  }

  @Override
  public SimpleVersionedSerializer<ViewSplit> getSplitSerializer() {
    return new AsJson<>(ViewSplit.class);
  }

  @Override
  public SimpleVersionedSerializer<ViewSplit[]> getEnumeratorCheckpointSerializer() {
    return new AsJson<>(ViewSplit[].class);
  }

  private record Dealer(SplitEnumeratorContext<ViewSplit> context, List<ViewSplit> unassigned)
      implements SplitEnumerator<ViewSplit, ViewSplit[]> {
    @Override
    public void addReader(int reader) {
      unassigned.forEach(split -> context.assignSplit(split, reader));
      unassigned.clear();
    }

    @Override
    public void addSplitsBack(List<ViewSplit> splits, int reader) {
      unassigned.addAll(splits);
    }

    @Override
    public ViewSplit[] snapshotState(long checkpoint) {
      return unassigned.toArray(ViewSplit[]::new);
    }

    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int reader, String host) {}

    @Override
    public void close() {}
  }
}
