package io.hudijoin.hudi.rows;

import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.ZeroDate;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Conversions;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.hudi.common.model.HoodieRecord;

/** Converts between our rows and the Avro records that Hudi takes and gives. Not thread-safe. */
public final class AvroRows {
  private static final Conversions.DecimalConversion DECIMALS = new Conversions.DecimalConversion();

  private final List<Column> columns;
  private final Rows rows;
  private final Schema avro;
  private final DateMarks marks;
  private Schema read;
  private List<Schema.Field> fields;

  public AvroRows(io.hudijoin.row.Schema schema) {
    this(schema, null);
  }

  /** With marks, it gives zero dates back. The records must then have Hudi's own columns. */
  public AvroRows(io.hudijoin.row.Schema schema, DateMarks marks) {
    this.marks = marks;
    columns = schema.columns();
    rows = new Rows(columns);
    avro = schema(schema);
  }

  /** Only key columns are required, since a left join can leave any other NULL. */
  public static Schema schema(io.hudijoin.row.Schema schema) {
    List<Schema.Field> fields = new ArrayList<>();
    for (Column column : schema.columns()) {
      Schema type = type(column, column.name());
      if (schema.key().contains(column.name()) && !column.nullable()) {
        fields.add(new Schema.Field(column.name(), type));
      } else {
        fields.add(new Schema.Field(column.name(), orNull(type), null, JsonProperties.NULL_VALUE));
      }
    }
    // A fixed name: hudi-rs cannot read one that is not ASCII, as a table's may be.
    return Schema.createRecord("row", null, "hudijoin", false, fields);
  }

  private static Schema orNull(Schema type) {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), type);
  }

  private static Schema type(Column column, String name) {
    return switch (column.kind()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case INT -> Schema.create(Schema.Type.INT);
      case BIGINT, TIME -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case DECIMAL -> {
        int bytes = BigInteger.TEN.pow(column.precision()).bitLength() / Byte.SIZE + 1;
        Schema fixed = Schema.createFixed("fixed", null, "hudijoin.row." + name, bytes);
        yield LogicalTypes.decimal(column.precision(), column.scale()).addToSchema(fixed);
      }
      case STRING -> Schema.create(Schema.Type.STRING);
      case BYTES -> Schema.create(Schema.Type.BYTES);
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      // hudi-rs cannot read local-timestamp, so a DATETIME is stored as if it were in UTC.
      case DATETIME, TIMESTAMP ->
          LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case ARRAY -> Schema.createArray(orNull(type(column.element(), name)));
    };
  }

  public IndexedRecord toAvro(RowData row) {
    GenericData.Record record = new GenericData.Record(avro);
    for (int i = 0; i < columns.size(); i++) {
      Object value = ZeroDate.toNull(rows.get(row, i), columns.get(i));
      record.put(i, toAvro(value, columns.get(i), avro.getFields().get(i).schema()));
    }
    return record;
  }

  private static Object toAvro(Object value, Column column, Schema type) {
    if (value == null) {
      return null;
    }
    return switch (column.kind()) {
      case BOOLEAN, INT, BIGINT, FLOAT, DOUBLE, DATE, TIME -> value;
      case DECIMAL -> fixed((DecimalData) value, type);
      case STRING -> new Utf8(((StringData) value).toBytes());
      case BYTES -> ByteBuffer.wrap((byte[]) value);
      case DATETIME, TIMESTAMP -> Rows.micros((TimestampData) value);
      case ARRAY -> {
        Schema element = required(type).getElementType();
        yield Stream.of(Rows.elements((ArrayData) value, column.element()))
            .map(each -> toAvro(each, column.element(), element))
            .toList();
      }
    };
  }

  static GenericFixed fixed(DecimalData value, Schema field) {
    Schema type = required(field);
    return DECIMALS.toFixed(value.toBigDecimal(), type, type.getLogicalType());
  }

  /** The type of a field that may be nullable. */
  public static Schema required(Schema field) {
    if (!field.isUnion() || field.getTypes().size() != 2 || !field.isNullable()) {
      return field;
    }
    return field.getTypes().get(field.getTypes().get(0).isNullable() ? 1 : 0);
  }

  public RowData fromAvro(IndexedRecord record) {
    if (record.getSchema() != read) {
      read = record.getSchema();
      fields = columns.stream().map(column -> read.getField(column.name())).toList();
    }
    Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      Column column = columns.get(i);
      Schema.Field field = fields.get(i);
      Object value = record.get(field.pos());
      values[i] =
          value == null ? behindNull(record, column) : fromAvro(value, column, field.schema());
    }
    return rows.row(values, false);
  }

  private Object behindNull(IndexedRecord record, Column column) {
    return marks == null || !ZeroDate.fits(column)
        ? null
        : marks.behindNull(
            column, record.get(HoodieRecord.COMMIT_TIME_METADATA_FIELD_ORD).toString());
  }

  private static Object fromAvro(Object value, Column column, Schema field) {
    return switch (column.kind()) {
      case BOOLEAN, INT, BIGINT, FLOAT, DOUBLE, DATE -> value;
      case DECIMAL ->
          DecimalData.fromUnscaledBytes(bytes(value), column.precision(), column.scale());
      case STRING ->
          value instanceof Utf8 text
              ? StringData.fromBytes(text.getBytes(), 0, text.getByteLength())
              : StringData.fromString(value.toString());
      case BYTES -> bytes(value);
      case TIME -> micros(value, field);
      case DATETIME, TIMESTAMP -> Rows.timestamp(micros(value, field));
      case ARRAY -> {
        Schema element = required(field).getElementType();
        yield new GenericArrayData(
            ((List<?>) value)
                .stream()
                    .map(each -> each == null ? null : fromAvro(each, column.element(), element))
                    .toArray());
      }
    };
  }

  /** Other tools also store milliseconds. */
  private static long micros(Object value, Schema field) {
    Schema type = required(field);
    boolean millis =
        type.getLogicalType() != null && type.getLogicalType().getName().endsWith("millis");
    return ((Number) value).longValue() * (millis ? 1000 : 1);
  }

  private static byte[] bytes(Object value) {
    if (value instanceof GenericFixed fixed) {
      return fixed.bytes();
    }
    ByteBuffer buffer = ((ByteBuffer) value).duplicate();
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }
}
