package io.hudijoin.row;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.runtime.typeutils.ArrayDataSerializer;
import org.apache.flink.types.RowKind;

/**
 * Packs rows of given columns into the bytes of Flink's binary row, and reads them in place. Equal
 * rows give equal bytes. Not thread-safe.
 */
public final class Rows implements Serializable {
  private final Column[] columns;
  private final transient RowData.FieldGetter[] getters;
  private final transient BinaryRowData scratch;
  private final transient BinaryRowWriter writer;

  public Rows(List<Column> columns) {
    this.columns = columns.toArray(Column[]::new);
    getters = new RowData.FieldGetter[columns.size()];
    Arrays.setAll(getters, i -> RowData.createFieldGetter(columns.get(i).logicalType(), i));
    scratch = new BinaryRowData(columns.size());
    writer = new BinaryRowWriter(scratch);
  }

  /** Each task that gets a copy has buffers of its own. */
  private Object readResolve() {
    return new Rows(List.of(columns));
  }

  public static boolean isDelete(RowData row) {
    return row.getRowKind() == RowKind.DELETE;
  }

  /** Gives an upsert of any kind the one that {@link #pack} gives. */
  public static RowData plain(RowData change) {
    if (!isDelete(change)) {
      change.setRowKind(RowKind.INSERT);
    }
    return change;
  }

  /** Flink's internal value of a column, or null. */
  public Object get(RowData row, int column) {
    return getters[column].getFieldOrNull(row);
  }

  public Object[] get(RowData row, int[] wanted) {
    Object[] values = new Object[wanted.length];
    Arrays.setAll(values, i -> get(row, wanted[i]));
    return values;
  }

  /** Copies each value of a packed row to its position in a wider one. */
  public void unpack(byte[] bytes, Object[] values, int[] positions) {
    RowData row = view(bytes);
    for (int i = 0; i < columns.length; i++) {
      values[positions[i]] = get(row, i);
    }
  }

  public RowData row(Object[] values, boolean delete) {
    return view(pack(values, delete));
  }

  public RowData view(byte[] bytes) {
    return view(bytes, columns.length);
  }

  public static RowData view(byte[] bytes, int columns) {
    BinaryRowData row = new BinaryRowData(columns);
    row.pointTo(MemorySegmentFactory.wrap(bytes), 0, bytes.length);
    return row;
  }

  /** The bytes of a row that {@link #view} or Flink's row serializer made. */
  public static byte[] bytes(RowData row) {
    BinaryRowData binary = (BinaryRowData) row;
    byte[] array = binary.getSegments()[0].getArray();
    int from = binary.getOffset();
    return binary.getSizeInBytes() == array.length
        ? array
        : Arrays.copyOfRange(array, from, from + binary.getSizeInBytes());
  }

  /** Packs one of Flink's internal values, or null, for each column. */
  public byte[] pack(Object[] values, boolean delete) {
    writer.reset();
    writer.writeRowKind(delete ? RowKind.DELETE : RowKind.INSERT);
    for (int i = 0; i < columns.length; i++) {
      if (values[i] == null) {
        writer.setNullAt(i);
      } else {
        write(i, values[i]);
      }
    }
    writer.complete();
    return Arrays.copyOf(scratch.getSegments()[0].getArray(), scratch.getSizeInBytes());
  }

  private void write(int i, Object value) {
    switch (columns[i].kind()) {
      case BOOLEAN -> writer.writeBoolean(i, (Boolean) value);
      case INT, DATE -> writer.writeInt(i, (Integer) value);
      case BIGINT, TIME -> writer.writeLong(i, (Long) value);
      case FLOAT -> writer.writeFloat(i, (Float) value);
      case DOUBLE -> writer.writeDouble(i, (Double) value);
      case DECIMAL -> writer.writeDecimal(i, (DecimalData) value, columns[i].precision());
      case STRING -> writer.writeString(i, (StringData) value);
      case BYTES -> writer.writeBinary(i, (byte[]) value);
      case DATETIME, TIMESTAMP -> writer.writeTimestamp(i, (TimestampData) value, Column.MICROS);
      case ARRAY -> {
        Column element = columns[i].element();
        // Taken apart, so that equal arrays give equal bytes whoever made them.
        ArrayData array = new GenericArrayData(elements((ArrayData) value, element));
        writer.writeArray(i, array, new ArrayDataSerializer(element.logicalType()));
      }
    }
  }

  /** Flink's internal values, or null. */
  public static Object[] elements(ArrayData array, Column element) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(element.logicalType());
    Object[] values = new Object[array.size()];
    Arrays.setAll(values, i -> getter.getElementOrNull(array, i));
    return values;
  }

  public static long micros(TimestampData time) {
    return time.getMillisecond() * 1000 + time.getNanoOfMillisecond() / 1000;
  }

  public static TimestampData timestamp(long micros) {
    return TimestampData.fromEpochMillis(
        Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
  }

  public static Object[] pick(Object[] values, int[] positions) {
    Object[] picked = new Object[positions.length];
    Arrays.setAll(picked, i -> values[positions[i]]);
    return picked;
  }
}
