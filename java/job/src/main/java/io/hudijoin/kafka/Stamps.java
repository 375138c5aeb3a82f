package io.hudijoin.kafka;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;

/**
 * Orders the versions of a key: by the order_by column if there is one, then within a partition by
 * offset, and between partitions by the records' times. So the winner does not depend on which
 * partition is read first.
 */
public final class Stamps {
  private static final int ORDER = 0;
  private static final int PARTITION = 1;
  private static final int MILLIS = 2;

  private final Rows rows;
  private final Function<RowData, Object> orderOf;

  public Stamps(Node.KafkaScan scan) {
    String orderBy = scan.topic().orderBy();
    Rows table = new Rows(scan.schema().columns());
    orderOf = row -> orderBy == null ? 0 : table.get(row, scan.schema().names().indexOf(orderBy));
    rows =
        new Rows(
            List.of(
                orderBy == null ? Column.of("none", Kind.INT) : scan.schema().column(orderBy),
                Column.of("partition", Kind.INT),
                Column.of("millis", Kind.BIGINT)));
  }

  /** {@code order} is null only where there is no such column. */
  byte[] of(Object order, Received record) {
    return rows.pack(
        new Object[] {order == null ? 0 : order, record.partition(), record.millis()}, false);
  }

  /** For a row whose record is gone. Any version that is not older by order_by replaces it. */
  public byte[] floor(RowData row) {
    return rows.pack(new Object[] {orderOf.apply(row), -1, Long.MIN_VALUE}, false);
  }

  /** Whether a version that was read later takes the place of one that was read before it. */
  public boolean replaces(byte[] later, byte[] before) {
    RowData one = rows.view(later);
    RowData other = rows.view(before);
    int order = compare(one, other, ORDER);
    int partitions = compare(one, other, PARTITION);
    if (order != 0 || partitions == 0) {
      return order >= 0;
    }
    int times = compare(one, other, MILLIS);
    return (times == 0 ? partitions : times) > 0;
  }

  /** The stored form of a stamp. */
  public static final class Format implements Codec<byte[]> {
    @Override
    public Class<byte[]> type() {
      return byte[].class;
    }

    @Override
    public void write(byte[] stamp, DataOutput out) throws IOException {
      Wire.writeBytes(stamp, out);
    }

    @Override
    public byte[] read(DataInput in) throws IOException {
      return Wire.readBytes(in);
    }
  }

  @SuppressWarnings("unchecked")
  private int compare(RowData one, RowData other, int column) {
    return ((Comparable<Object>) rows.get(one, column)).compareTo(rows.get(other, column));
  }
}
