package io.hudijoin.join.flink;

import io.hudijoin.join.Claim;
import io.hudijoin.join.Driving;
import io.hudijoin.join.Key;
import io.hudijoin.join.Reply;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** Turns the rows of one input into the join's messages, before the first shuffle. */
final class Intake implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Schema schema;
  private final List<String> joinColumns;
  private final List<String> taken;
  private transient Tools tools;

  private record Tools(
      JoinKeys identity, JoinKeys equality, Rows input, int[] positions, Rows projected) {}

  Intake(Schema schema, List<String> joinColumns, List<String> taken) {
    this.schema = schema;
    this.joinColumns = joinColumns;
    this.taken = taken;
  }

  List<Column> takenColumns() {
    return taken.stream().map(schema::column).toList();
  }

  Key identity(RowData row) {
    return tools().identity.of(row);
  }

  /** A driving row of a star that has no router. */
  Driving unrouted(RowData row, int slots) {
    return Rows.isDelete(row)
        ? Driving.delete(identity(row), Rows.bytes(row))
        : new Driving(Driving.Action.UPSERT, identity(row), Rows.bytes(row), new long[slots]);
  }

  /** A looked-up row, for its link. */
  Claim claim(RowData row) {
    return new Claim(tools().equality.of(row), identity(row), project(row));
  }

  /** A looked-up row that shares the driving row's key. */
  Reply partner(RowData row, int slot) {
    return new Reply(tools().equality.of(row), slot, Driving.NO_TICKET, project(row));
  }

  private byte[] project(RowData row) {
    return Rows.isDelete(row)
        ? null
        : tools().projected.pack(tools().input.get(row, tools().positions), false);
  }

  private Tools tools() {
    if (tools == null) {
      tools =
          new Tools(
              JoinKeys.identity(schema),
              JoinKeys.equality(schema, joinColumns),
              new Rows(schema.columns()),
              schema.positions(taken),
              new Rows(takenColumns()));
    }
    return tools;
  }
}
