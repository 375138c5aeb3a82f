package io.hudijoin.bench;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/**
 * Gives Flink SQL the streams of {@link Events}, and {@link Digests} as a table to upsert into.
 * Rows stay binary, and come with their before-images, as from its MySQL connector.
 */
public final class BenchTables implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  static final Map<String, DataStream<RowData>> SOURCES = new HashMap<>();

  @Override
  public String factoryIdentifier() {
    return "bench";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return new Source(context.getObjectIdentifier().getObjectName());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new Sink();
  }

  private record Source(String asSummaryString) implements ScanTableSource, DataStreamScanProvider {
    @Override
    public ChangelogMode getChangelogMode() {
      return ChangelogMode.all();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      return this;
    }

    @Override
    public DataStream<RowData> produceDataStream(
        ProviderContext context, StreamExecutionEnvironment env) {
      return SOURCES.get(asSummaryString);
    }

    @Override
    public boolean isBounded() {
      return false;
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }
  }

  private static final class Sink implements DynamicTableSink, DataStreamSinkProvider {
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      return ChangelogMode.upsert();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      return this;
    }

    @Override
    public DataStreamSink<?> consumeDataStream(ProviderContext context, DataStream<RowData> rows) {
      return Digests.keep(rows);
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "digests";
    }
  }
}
