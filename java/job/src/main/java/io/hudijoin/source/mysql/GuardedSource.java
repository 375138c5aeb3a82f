package io.hudijoin.source.mysql;

import io.hudijoin.source.mysql.binlog.BinlogSplits;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Flink CDC's source, between a {@link GuardedEnumerator} and a {@link GuardedReader}. */
record GuardedSource(Connector connector)
    implements Source<Captured, MySqlSplit, GuardedEnumerator.State> {

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Captured, MySqlSplit> createReader(SourceReaderContext context)
      throws Exception {
    MySqlSource<Captured> source = connector.build();
    return new GuardedReader(source.createReader(context), connector, splits(source));
  }

  @Override
  public GuardedEnumerator createEnumerator(SplitEnumeratorContext<MySqlSplit> context) {
    MySqlSource<Captured> source = connector.build();
    return new GuardedEnumerator(
        context, source::createEnumerator, splits(source)::origin, connector.bookmark());
  }

  @Override
  public GuardedEnumerator restoreEnumerator(
      SplitEnumeratorContext<MySqlSplit> context, GuardedEnumerator.State state) {
    MySqlSource<Captured> source = connector.build();
    MySqlBinlogSplit origin = state.origin();
    return new GuardedEnumerator(
        context,
        guarded -> source.restoreEnumerator(guarded, state.chunks()),
        () -> {
          if (origin != null) {
            connector.requireAvailable(origin.getStartingOffset());
          }
          return origin;
        },
        connector.bookmark());
  }

  @Override
  public SimpleVersionedSerializer<MySqlSplit> getSplitSerializer() {
    return MySqlSplitSerializer.INSTANCE;
  }

  @Override
  public SimpleVersionedSerializer<GuardedEnumerator.State> getEnumeratorCheckpointSerializer() {
    return new GuardedEnumerator.Format();
  }

  private static BinlogSplits splits(MySqlSource<Captured> source) {
    return new BinlogSplits(source.getConfigFactory().createConfig(0));
  }
}
