package io.hudijoin.mysql;

import io.debezium.data.Envelope;
import io.hudijoin.codec.CodecType;
import io.hudijoin.progress.Note;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cdc.connectors.mysql.source.utils.RecordUtils;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Turns Debezium's events into upserts, deletes and heartbeats. */
final class ChangeDecoder implements DebeziumDeserializationSchema<Captured> {
  private static final long serialVersionUID = 1L;

  private final List<CapturedTable> tables;
  private transient Map<List<String>, Decoder> decoders;

  private record Decoder(int index, CapturedTable table, Rows rows) {}

  ChangeDecoder(List<CapturedTable> tables) {
    this.tables = tables;
  }

  @Override
  public TypeInformation<Captured> getProducedType() {
    return new CodecType<>(Captured.Format.class);
  }

  @Override
  public void deserialize(SourceRecord event, Collector<Captured> out) throws IOException {
    if (RecordUtils.isHeartbeatEvent(event)) {
      out.collect(new Captured(0, null, BinlogPosition.of(event.sourceOffset())));
      return;
    }
    Struct envelope = (Struct) event.value();
    Struct source = envelope.getStruct(Envelope.FieldName.SOURCE);
    Decoder decoder = decoders().get(List.of(source.getString("db"), source.getString("table")));
    if (decoder == null) {
      // Debezium matches names without regard to case, so it can bring a namesake.
      return;
    }
    if (RecordUtils.isSchemaChangeEvent(event)) {
      SchemaChanges.requireHarmless(event, decoder.table);
      return;
    }
    // A change of the primary key comes as a delete and then a create.
    Envelope.Operation operation = Envelope.operationFor(event);
    boolean delete = operation == Envelope.Operation.DELETE;
    Struct image =
        envelope.getStruct(delete ? Envelope.FieldName.BEFORE : Envelope.FieldName.AFTER);
    long position =
        operation == Envelope.Operation.READ
            ? Note.IN_SNAPSHOT
            : BinlogPosition.of(event.sourceOffset());
    out.collect(
        new Captured(
            decoder.index,
            decoder.rows.pack(
                values(image, decoder.table, operation != Envelope.Operation.READ), delete),
            position));
  }

  private static Object[] values(Struct image, CapturedTable table, boolean fromBinlog) {
    List<Column> columns = table.schema().columns();
    Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      Column column = columns.get(i);
      Field field = image.schema().field(column.name());
      if (field == null) {
        // The row is older than the column. Only tables with a source of their own use that.
        continue;
      }
      // Struct.get would give the column's default in place of NULL.
      Object value = image.getWithoutDefault(column.name());
      if (value != null) {
        values[i] =
            Values.convert(
                fromBinlog ? Values.unescape(value, field.schema()) : value,
                field.schema(),
                column);
      }
    }
    return values;
  }

  private Map<List<String>, Decoder> decoders() {
    if (decoders == null) {
      decoders = new HashMap<>();
      for (CapturedTable table : tables) {
        decoders.put(
            List.of(table.database(), table.table()),
            new Decoder(decoders.size(), table, new Rows(table.schema().columns())));
      }
    }
    return decoders;
  }
}
