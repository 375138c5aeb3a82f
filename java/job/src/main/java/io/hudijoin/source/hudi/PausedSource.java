package io.hudijoin.source.hudi;

import io.hudijoin.expression.Step;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.Node;
import io.hudijoin.source.Copies;
import io.hudijoin.source.SourceHandle;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** The source of a paused table. It has no splits, so only barriers come from it. */
record PausedSource(String id, TableSpec table) implements TableSource<BucketSplit> {
  private static final long PAUSE_MILLIS = 60_000;

  @Override
  public Class<BucketSplit> splitType() {
    return BucketSplit.class;
  }

  @Override
  public SplitDealer<BucketSplit> createEnumerator(SplitEnumeratorContext<BucketSplit> context) {
    return restoreEnumerator(context, new BucketSplit[0]);
  }

  @Override
  public SplitDealer<BucketSplit> restoreEnumerator(
      SplitEnumeratorContext<BucketSplit> context, BucketSplit[] none) {
    return new SplitDealer<>(context, none, BucketSplit::bucket);
  }

  @Override
  public SourceReader<RowData, BucketSplit> createReader(SourceReaderContext context) {
    return new StepReader<>(PAUSE_MILLIS, null) {
      @Override
      Step<BucketSplit> next(Collection<BucketSplit> splits) {
        return null;
      }

      @Override
      void checkpointed(long checkpoint, List<BucketSplit> splits) {}
    };
  }

  /** The same, seen from outside Flink. */
  record Handle(Node.Paused scan) implements SourceHandle {
    @Override
    public List<Node.Paused> scans() {
      return List.of(scan);
    }

    @Override
    public Map<Node.Paused, DataStream<RowData>> stream(
        StreamExecutionEnvironment env, String jobId, boolean onCluster) {
      TableSpec table = TableSpec.forReading(scan.name(), TableInfo.planned(scan.name()));
      return Map.of(scan, new PausedSource(id(), table).changes(env));
    }

    @Override
    public Optional<End> end() {
      return Optional.empty();
    }

    @Override
    public void scan(Copies copies) {
      copies.limit(scan, false, "It is paused. `hudijoin status` says why.");
    }
  }
}
