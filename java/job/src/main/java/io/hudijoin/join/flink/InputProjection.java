package io.hudijoin.join.flink;

import io.hudijoin.join.Claim;
import io.hudijoin.join.foreignkey.Arrival;
import io.hudijoin.join.foreignkey.DrivingChange;
import io.hudijoin.join.foreignkey.Reply;
import io.hudijoin.join.symmetric.SymmetricJoin;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.plan.Term;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;

/**
 * Turns the rows of one input into the join's messages, before the first shuffle. They hold only
 * the columns that the join's result has, so no other enters its state or can cause a write.
 */
final class InputProjection implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Schema input;
  private final List<String> taken;
  private final List<List<Term>> joinKeys;
  private final List<ZeroDateWatch> watches;
  private transient Tools tools;

  private record Tools(
      JoinKeys identity,
      List<JoinKeys> joinKeys,
      boolean moves,
      Rows input,
      int[] positions,
      Rows taken) {}

  /** An empty list in {@code joinKeys} stands for a slot that needs no link. Each has a watch. */
  InputProjection(
      Schema input, Schema result, List<List<Term>> joinKeys, List<ZeroDateWatch> watches) {
    this.input = input;
    this.joinKeys = joinKeys;
    this.watches = watches;
    taken = input.names().stream().filter(result.names()::contains).toList();
  }

  List<Column> taken() {
    return taken.stream().map(input::column).toList();
  }

  /** Whether a delete or an update leaves the row's earlier join key unsaid. */
  boolean moves() {
    return !joinKeys.get(0).stream().map(Term::column).allMatch(input.key()::contains);
  }

  Arrival arrival(RowData row) {
    if (Rows.isDelete(row)) {
      return new Arrival(Arrival.Action.DELETE, identity(row), project(row), new Key[0]);
    }
    Key[] targets = new Key[joinKeys.size()];
    Arrays.setAll(
        targets, slot -> joinKeys.get(slot).isEmpty() ? null : tools().joinKeys.get(slot).of(row));
    return new Arrival(Arrival.Action.UPSERT, identity(row), project(row), targets);
  }

  /** A driving row of a star that has no router. */
  DrivingChange unrouted(RowData row) {
    return Rows.isDelete(row)
        ? DrivingChange.delete(identity(row), project(row))
        : new DrivingChange(
            DrivingChange.Action.UPSERT, identity(row), project(row), new long[joinKeys.size()]);
  }

  Claim claim(RowData row) {
    if (Rows.isDelete(row)) {
      return new Claim(tools().moves ? null : joinKey(row), identity(row), null);
    }
    return new Claim(joinKey(row), identity(row), project(row));
  }

  /** A row of a pair's outer side, which is in the result even if its join key is NULL. */
  Claim outerClaim(RowData row, int side) {
    Claim claim = claim(row);
    return claim.target() == null && claim.columns() != null
        ? new Claim(SymmetricJoin.alone(side, claim.owner()), claim.owner(), claim.columns())
        : claim;
  }

  /** A looked-up row that shares the driving row's key. */
  Reply partner(RowData row, int slot) {
    return new Reply(
        joinKey(row), slot, DrivingChange.NO_TICKET, Rows.isDelete(row) ? null : project(row));
  }

  private Key identity(RowData row) {
    return tools().identity.of(row);
  }

  private Key joinKey(RowData row) {
    return tools().joinKeys.get(0).of(row);
  }

  private byte[] project(RowData row) {
    return taken.size() == input.columns().size()
        ? Rows.bytes(row)
        : tools().taken.pack(tools().input.get(row, tools().positions), false);
  }

  private Tools tools() {
    if (tools == null) {
      tools =
          new Tools(
              JoinKeys.identity(input),
              IntStream.range(0, joinKeys.size())
                  .mapToObj(slot -> new JoinKeys(input, joinKeys.get(slot), watches.get(slot)))
                  .toList(),
              moves(),
              new Rows(input.columns()),
              input.positions(taken),
              new Rows(taken()));
    }
    return tools;
  }
}
