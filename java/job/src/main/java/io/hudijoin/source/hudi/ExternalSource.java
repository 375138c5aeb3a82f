package io.hudijoin.source.hudi;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.ExternalReader;
import io.hudijoin.hudi.read.FileSnapshot;
import io.hudijoin.progress.ProgressStore;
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
public final class ExternalSource implements Source<RowData, ExternalSplit, ExternalSplit[]> {
  private static final long serialVersionUID = 1L;

  private final String id;
  private final TableSpec table;
  private final ProgressStore board;

  private ExternalSource(String id, TableSpec table, ProgressStore board) {
    this.id = id;
    this.table = table;
    this.board = board;
  }

  public static DataStream<RowData> read(
      StreamExecutionEnvironment env, String id, TableSpec table, ProgressStore board) {
    Schema schema = table.info().schema();
    KeyOf key = new KeyOf(schema);
    return env.fromSource(
            new ExternalSource(id, table, board),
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
  public SplitEnumerator<ExternalSplit, ExternalSplit[]> createEnumerator(
      SplitEnumeratorContext<ExternalSplit> context) {
    return restoreEnumerator(
        context, new ExternalSplit[] {new ExternalSplit(FileSnapshot.NONE, null)});
  }

  @Override
  public SplitEnumerator<ExternalSplit, ExternalSplit[]> restoreEnumerator(
      SplitEnumeratorContext<ExternalSplit> context, ExternalSplit[] unassigned) {
    return new Dealer(context, new ArrayList<>(List.of(unassigned)));
  }

  @Override
  public SourceReader<RowData, ExternalSplit> createReader(SourceReaderContext context) {
    return new ExternalSourceReader(new ExternalReader(table), note -> board.post(id, note));
  }

  @Override
  public SimpleVersionedSerializer<ExternalSplit> getSplitSerializer() {
    return new AsJson<>(ExternalSplit.class);
  }

  @Override
  public SimpleVersionedSerializer<ExternalSplit[]> getEnumeratorCheckpointSerializer() {
    return new AsJson<>(ExternalSplit[].class);
  }

  private record Dealer(
      SplitEnumeratorContext<ExternalSplit> context, List<ExternalSplit> unassigned)
      implements SplitEnumerator<ExternalSplit, ExternalSplit[]> {
    @Override
    public void addReader(int reader) {
      unassigned.forEach(split -> context.assignSplit(split, reader));
      unassigned.clear();
    }

    @Override
    public void addSplitsBack(List<ExternalSplit> splits, int reader) {
      unassigned.addAll(splits);
    }

    @Override
    public ExternalSplit[] snapshotState(long checkpoint) {
      return unassigned.toArray(ExternalSplit[]::new);
    }

    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int reader, String host) {}

    @Override
    public void close() {}
  }
}
