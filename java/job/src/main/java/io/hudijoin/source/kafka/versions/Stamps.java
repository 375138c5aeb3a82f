package io.hudijoin.source.kafka.versions;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.source.kafka.Received;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.flink.table.data.RowData;

/**
 * Orders the versions of a key: by the order_by column if there is one, then within a partition by
 * offset, and between partitions by the records' times. So the winner does not depend on which
 * partition is read first.
 *
 * <p>A delete that holds only the key has no place by order_by. It goes by offset and time alone,
 * and then stands where the row stood. Its stamp is packed as a delete.
 */
final class Stamps {
  private static final int ORDER = 0;
  private static final int PARTITION = 1;
  private static final int MILLIS = 2;

  private final Rows rows;
  private final boolean ordered;
  private final Function<RowData, Object> orderOf;

  Stamps(Node.KafkaScan scan) {
    String orderBy = scan.topic().orderBy();
    ordered = orderBy != null;
    Rows table = new Rows(scan.schema().columns());
    orderOf = row -> orderBy == null ? 0 : table.get(row, scan.schema().names().indexOf(orderBy));
    Column order = ordered ? scan.schema().column(orderBy) : Column.of("none", Kind.INT);
    rows =
        new Rows(
            List.of(order, Column.of("partition", Kind.INT), Column.of("millis", Kind.BIGINT)));
  }

  /** {@code order} is null where there is no such column, and may be in a key-only delete. */
  byte[] of(Object order, boolean keyOnly, Received record) {
    return rows.pack(
        new Object[] {ordered ? order : (Object) 0, record.partition(), record.millis()},
        ordered && keyOnly);
  }

  /** For a row whose record is gone. Any version that is not older by order_by replaces it. */
  byte[] floor(RowData row) {
    return rows.pack(new Object[] {orderOf.apply(row), -1, Long.MIN_VALUE}, false);
  }

  boolean isKeyOnly(byte[] stamp) {
    return Rows.isDelete(rows.view(stamp));
  }

  /**
   * Whether a version that was read later takes the place of one that was read before it.
   *
   * @param inserts the later is a new row, whose order_by may start again after a key-only delete
   */
  boolean replaces(byte[] later, byte[] before, boolean inserts) {
    RowData one = rows.view(later);
    RowData other = rows.view(before);
    int partitions = compare(one, other, PARTITION);
    int times = compare(one, other, MILLIS);
    boolean follows = partitions == 0 || (times == 0 ? partitions : times) > 0;
    int order = compare(one, other, ORDER);
    if (Rows.isDelete(one)) {
      return follows || order > 0 && !other.isNullAt(ORDER);
    } else if (Rows.isDelete(other)) {
      return follows && (inserts || order >= 0);
    }
    return order == 0 ? follows : order > 0;
  }

  /** The stamp that a key has once one has replaced another, which may be null. */
  byte[] after(byte[] later, byte[] before) {
    RowData one = rows.view(later);
    if (before == null || !Rows.isDelete(one) || compare(one, rows.view(before), ORDER) >= 0) {
      return later;
    }
    Object order = rows.get(rows.view(before), ORDER);
    return rows.pack(new Object[] {order, one.getInt(PARTITION), one.getLong(MILLIS)}, true);
  }

  /** The stored form. */
  public static final class Format extends WireCodec<byte[]> {}

  /** NULL comes first. */
  @SuppressWarnings("unchecked")
  private int compare(RowData one, RowData other, int column) {
    return ObjectUtils.compare(
        (Comparable<Object>) rows.get(one, column), (Comparable<Object>) rows.get(other, column));
  }
}
