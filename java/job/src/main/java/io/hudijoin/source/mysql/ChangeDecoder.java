package io.hudijoin.source.mysql;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cdc.connectors.mysql.source.utils.RecordUtils;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.source.SourceRecord;

/** Unwraps Flink CDC's records: batches of rows, heartbeats, and the news of a definition. */
final class ChangeDecoder implements DebeziumDeserializationSchema<Captured> {
  @Override
  public TypeInformation<Captured> getProducedType() {
    return Captured.TYPE;
  }

  @Override
  public void deserialize(SourceRecord event, Collector<Captured> out) {
    if (event instanceof RowBatch batch) {
      batch.rows().forEach(out::collect);
    } else if (RecordUtils.isSchemaChangeEvent(event)) {
      out.collect(new Captured(Captured.DEFINED, null));
    } else {
      out.collect(Captured.at(event.sourceOffset()));
    }
  }
}
