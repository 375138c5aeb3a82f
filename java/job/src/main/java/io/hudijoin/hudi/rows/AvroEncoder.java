package io.hudijoin.hudi.rows;

import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.ZeroDate;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.hudi.common.model.HoodieRecord;

/**
 * Gives the bytes that Avro writes for a record of {@link AvroRows} with Hudi's own columns, but
 * without building the record or searching each union for its value. Not thread-safe.
 */
public final class AvroEncoder {
  private static final int OWN_COLUMNS = HoodieRecord.HOODIE_META_COLUMNS.size();

  private final Column[] columns;
  private final Schema[] types;
  private final Rows rows;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final BinaryEncoder out = EncoderFactory.get().binaryEncoder(bytes, null);

  public AvroEncoder(io.hudijoin.row.Schema schema) {
    columns = schema.columns().toArray(Column[]::new);
    types =
        AvroRows.schema(schema).getFields().stream()
            .map(Schema.Field::schema)
            .toArray(Schema[]::new);
    rows = new Rows(schema.columns());
  }

  /** {@code own} starts with the values of Hudi's columns. The next call reuses the result. */
  public ByteArrayOutputStream encode(String[] own, RowData row) throws IOException {
    out.flush();
    bytes.reset();
    for (int i = 0; i < OWN_COLUMNS; i++) {
      out.writeIndex(1);
      out.writeString(own[i]);
    }
    for (int i = 0; i < columns.length; i++) {
      write(ZeroDate.toNull(rows.get(row, i), columns[i]), columns[i], types[i]);
    }
    out.flush();
    return bytes;
  }

  /** NULL is the first branch of each union. */
  private void write(Object value, Column column, Schema type) throws IOException {
    if (type.isUnion()) {
      out.writeIndex(value == null ? 0 : 1);
      if (value == null) {
        return;
      }
    }
    Objects.requireNonNull(value, column.name());
    switch (column.kind()) {
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case INT, DATE -> out.writeInt((Integer) value);
      case BIGINT, TIME -> out.writeLong((Long) value);
      case FLOAT -> out.writeFloat((Float) value);
      case DOUBLE -> out.writeDouble((Double) value);
      case DECIMAL -> out.writeFixed(AvroRows.fixed((DecimalData) value, type).bytes());
      case STRING -> out.writeBytes(((StringData) value).toBytes());
      case BYTES -> out.writeBytes((byte[]) value);
      case DATETIME, TIMESTAMP -> out.writeLong(Rows.micros((TimestampData) value));
      case ARRAY -> {
        Object[] elements = Rows.elements((ArrayData) value, column.element());
        out.writeArrayStart();
        out.setItemCount(elements.length);
        for (Object element : elements) {
          write(element, column.element(), AvroRows.required(type).getElementType());
        }
        out.writeArrayEnd();
      }
    }
  }
}
