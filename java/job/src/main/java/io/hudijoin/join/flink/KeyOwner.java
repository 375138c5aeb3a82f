package io.hudijoin.join.flink;

import io.hudijoin.join.ttl.Repairer.Replay;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Term;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/**
 * Reads a {@link JoinKeys join key} back into the primary key of the one row that can have it. It
 * gives null for a key that no row can have.
 *
 * @param positions in the table, of the column that each part of the join key is
 */
record KeyOwner(Schema table, int[] positions) implements Replay.Steps<Key, RowData> {
  private static final Set<Kind> READABLE =
      Set.of(Kind.INT, Kind.BIGINT, Kind.DATE, Kind.STRING, Kind.BYTES);

  /** Empty unless the terms are the table's primary key, and are compared byte for byte. */
  static Optional<KeyOwner> of(Node.Calc input, List<Term> terms) {
    Schema table = input.input().schema();
    List<String> columns =
        terms.stream()
            .filter(term -> term.isExact() && !term.asNumber())
            .flatMap(term -> input.origins(List.of(term.column())).stream())
            .filter(name -> READABLE.contains(table.column(name).kind()))
            .toList();
    return columns.size() == terms.size() && columns.containsAll(table.key())
        ? Optional.of(new KeyOwner(table, table.positions(columns)))
        : Optional.empty();
  }

  @Override
  public RowData apply(Key key) {
    ByteBuffer parts = ByteBuffer.wrap(key.bytes());
    Object[] values = new Object[table.columns().size()];
    for (int position : positions) {
      Long number = JoinKeys.takeNumber(parts);
      if (number == null) {
        return null;
      }
      values[position] =
          switch (table.columns().get(position).kind()) {
            case STRING -> StringData.fromBytes(take(parts, number));
            case BYTES -> take(parts, number);
            case BIGINT -> number;
            default -> number.intValue();
          };
    }
    return GenericRowData.of(values);
  }

  private static byte[] take(ByteBuffer parts, long length) {
    byte[] bytes = new byte[(int) length];
    parts.get(bytes);
    return bytes;
  }
}
