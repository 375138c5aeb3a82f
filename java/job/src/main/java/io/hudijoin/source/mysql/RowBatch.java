package io.hudijoin.source.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cdc.connectors.mysql.source.utils.RecordUtils;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Packed rows of one chunk, or of one place in the binlog, on their way through Flink CDC. That
 * takes the record for a heartbeat, so it notes the offset and passes the record on.
 */
public final class RowBatch extends SourceRecord {
  private static final Schema HEARTBEAT =
      SchemaBuilder.struct().name(RecordUtils.SCHEMA_HEARTBEAT_EVENT_KEY_NAME).build();
  private static final int FULL_WEIGHT = 256;
  private static final int BYTES_PER_WEIGHT = 1024;

  private final List<Captured> rows = new ArrayList<>();
  private int weight;

  /** The offset is empty for the snapshot. */
  public RowBatch(Map<String, ?> offset) {
    super(Map.of(), offset, "", HEARTBEAT, new Struct(HEARTBEAT));
  }

  public void add(Captured row) {
    rows.add(row);
    weight += 1 + row.row().length / BYTES_PER_WEIGHT;
  }

  /** The number of small rows that it counts for in a queue. */
  public int weight() {
    return weight;
  }

  public boolean isFull() {
    return weight >= FULL_WEIGHT;
  }

  /** Rows of streams that follow each other go as one. */
  private void putOut(Consumer<Captured> out) {
    for (int start = 0, end = 0; start < rows.size(); start = end) {
      while (end < rows.size() && rows.get(end).table() >= 0) {
        end++;
      }
      Captured first = rows.get(start);
      out.accept(
          end > start ? first.with(Captured.RUN, RowRun.of(rows.subList(start, end))) : first);
      end = Math.max(end, start + 1);
    }
  }

  /** Unwraps Flink CDC's records: batches, heartbeats, and the news of a definition. */
  static final class Decoder implements DebeziumDeserializationSchema<Captured> {
    @Override
    public TypeInformation<Captured> getProducedType() {
      return Captured.TYPE;
    }

    @Override
    public void deserialize(SourceRecord event, Collector<Captured> out) {
      if (event instanceof RowBatch batch) {
        batch.putOut(out::collect);
      } else if (RecordUtils.isSchemaChangeEvent(event)) {
        out.collect(new Captured(Captured.DEFINED, null));
      } else {
        out.collect(Captured.at(event.sourceOffset()));
      }
    }
  }
}
