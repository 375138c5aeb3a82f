package io.hudijoin.source.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.connectors.mysql.source.utils.RecordUtils;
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

  List<Captured> rows() {
    return rows;
  }
}
