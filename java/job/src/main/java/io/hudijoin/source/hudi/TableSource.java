package io.hudijoin.source.hudi;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.TableSpec;
import java.nio.charset.StandardCharsets;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** A Flink source that follows a Hudi table. Its splits never end, and are stored as JSON. */
interface TableSource<S extends SourceSplit> extends Source<RowData, S, S[]> {
  String id();

  TableSpec table();

  Class<S> splitType();

  default SingleOutputStreamOperator<RowData> changes(StreamExecutionEnvironment env) {
    TypeInformation<RowData> type = table().info().schema().rowType();
    return env.fromSource(this, WatermarkStrategy.noWatermarks(), id(), type).uid(id());
  }

  @Override
  default Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  default SimpleVersionedSerializer<S> getSplitSerializer() {
    return new AsJson<>(splitType());
  }

  @Override
  @SuppressWarnings("unchecked")
  default SimpleVersionedSerializer<S[]> getEnumeratorCheckpointSerializer() {
    return new AsJson<>((Class<S[]>) splitType().arrayType());
  }

  /** The stored form of a read position. */
  record AsJson<T>(Class<T> type) implements SimpleVersionedSerializer<T> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(T value) {
      return Json.print(value).getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public T deserialize(int version, byte[] bytes) {
      if (version != getVersion()) {
        throw Refusal.laterFormat("A read position of version " + version);
      }
      return Json.parse(new String(bytes, StandardCharsets.UTF_8), type);
    }
  }
}
