package io.hudijoin.source.hudi;

import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.ReaderMarks;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.read.TableReader;
import io.hudijoin.plan.Reliance;
import io.hudijoin.progress.ProgressStore;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/** A table's current rows, then the upserts and deletes of each later commit. */
public final class HudiSource implements Source<RowData, BucketSplit, BucketSplit[]> {
  private static final long serialVersionUID = 1L;

  private final String id;
  private final TableSpec table;
  private final Reliance reliance;
  private final String reader;
  private final ProgressStore board;

  public HudiSource(
      String id, TableSpec table, Reliance reliance, String reader, ProgressStore board) {
    this.id = id;
    this.table = table;
    this.reliance = reliance;
    this.reader = reader;
    this.board = board;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SplitEnumerator<BucketSplit, BucketSplit[]> createEnumerator(
      SplitEnumeratorContext<BucketSplit> context) {
    Commit start = new Timeline(table).last();
    ReaderMarks.leave(table, reader, start);
    return restoreEnumerator(
        context,
        IntStream.range(0, table.info().buckets())
            .mapToObj(bucket -> new BucketSplit(bucket, start, start.equals(Commit.NONE)))
            .toArray(BucketSplit[]::new));
  }

  @Override
  public SplitEnumerator<BucketSplit, BucketSplit[]> restoreEnumerator(
      SplitEnumeratorContext<BucketSplit> context, BucketSplit[] unassigned) {
    return new BucketEnumerator(
        context,
        List.of(unassigned),
        table.info().buckets(),
        (commit, note) -> {
          // In this order the table keeps all that follows the note.
          board.post(id, note);
          ReaderMarks.leave(table, reader, commit);
        });
  }

  @Override
  public SourceReader<RowData, BucketSplit> createReader(SourceReaderContext context) {
    return new BucketReader(new TableReader(table, reliance::follow), context);
  }

  @Override
  public SimpleVersionedSerializer<BucketSplit> getSplitSerializer() {
    return new AsJson<>(BucketSplit.class);
  }

  @Override
  public SimpleVersionedSerializer<BucketSplit[]> getEnumeratorCheckpointSerializer() {
    return new AsJson<>(BucketSplit[].class);
  }
}
