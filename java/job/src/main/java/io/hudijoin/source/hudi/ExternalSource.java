package io.hudijoin.source.hudi;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.ExternalReader;
import io.hudijoin.hudi.read.FileSnapshot;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.RowMeter;
import io.hudijoin.row.KeyOf;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/**
 * The rows of a table that another tool writes, and then its changes. One task reads it, since a
 * key can move between any two of its file groups.
 */
record ExternalSource(String id, TableSpec table, ProgressStore progress)
    implements TableSource<ExternalSource.Split> {
  /** Each look lists the timeline. */
  private static final long PAUSE_MILLIS = 500;

  /**
   * How far the table has been read.
   *
   * @param reading the snapshot whose changes were half read, and are read again whole; or null
   */
  record Split(FileSnapshot read, FileSnapshot reading) implements SourceSplit {
    @Override
    public String splitId() {
      return "table";
    }
  }

  @Override
  public Class<Split> splitType() {
    return Split.class;
  }

  @Override
  public SingleOutputStreamOperator<RowData> changes(StreamExecutionEnvironment env) {
    KeyOf key = new KeyOf(table.info().schema());
    return TableSource.super
        .changes(env)
        .setParallelism(1)
        .keyBy(key, key.type())
        .transform("unique", table.info().schema().rowType(), new UniqueKeys(table))
        .uid(id + ":unique");
  }

  @Override
  public SplitDealer<Split> createEnumerator(SplitEnumeratorContext<Split> context) {
    return restoreEnumerator(context, new Split[] {new Split(FileSnapshot.NONE, null)});
  }

  @Override
  public SplitDealer<Split> restoreEnumerator(
      SplitEnumeratorContext<Split> context, Split[] unassigned) {
    return new SplitDealer<>(context, unassigned, only -> 0);
  }

  /** It moves from one snapshot to the next. A row's timestamp is the position of its snapshot. */
  @Override
  public SourceReader<RowData, Split> createReader(SourceReaderContext context) {
    ExternalReader files = new ExternalReader(table);
    RowMeter meter = new RowMeter(progress, id, context.getIndexOfSubtask());
    return new StepReader<>(PAUSE_MILLIS, meter) {
      @Override
      Step<Split> next(Collection<Split> splits) throws IOException {
        Split split = splits.iterator().next();
        FileSnapshot next =
            split.reading != null ? split.reading : files.after(split.read).orElse(null);
        if (next == null) {
          return null;
        }
        addSplits(List.of(new Split(split.read, next)));
        return new Step<>(files.changes(split.read, next), next.position(), new Split(next, null));
      }

      @Override
      void checkpointed(long checkpoint, List<Split> splits) {
        for (Split split : splits) {
          progress.post(id, new ProgressEntry(checkpoint, split.read.position(), Map.of()));
        }
      }
    };
  }
}
