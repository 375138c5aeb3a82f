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
import io.hudijoin.row.Splice;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;

/**
 * Turns the rows of one input into the join's messages, before the first shuffle. They hold only
 * the columns that the join's result has, so no other enters its state or can cause a write.
 */
final class InputProjection implements Serializable {
  final List<Column> taken;
  private final boolean takesAll;
  private final boolean moves;
  private final JoinKeys identity;
  private final JoinKeys[] joinKeys;
  private final Splice projection;

  /**
   * {@code on} has each slot's join columns, or none if it needs no look-up side. Each has a watch.
   */
  InputProjection(Schema input, Schema result, List<List<Term>> on, List<ZeroDateWatch> watches) {
    List<String> names = input.names().stream().filter(result.names()::contains).toList();
    taken = names.stream().map(input::column).toList();
    takesAll = taken.size() == input.columns().size();
    moves = !on.get(0).stream().map(Term::column).allMatch(input.key()::contains);
    identity = JoinKeys.identity(input);
    joinKeys = new JoinKeys[on.size()];
    Arrays.setAll(
        joinKeys, i -> on.get(i).isEmpty() ? null : new JoinKeys(input, on.get(i), watches.get(i)));
    projection = new Splice(taken, List.of(input.columns()));
  }

  /** Whether a delete or an update leaves the row's earlier join key unsaid. */
  boolean moves() {
    return moves;
  }

  Arrival arrival(RowData row) {
    if (Rows.isDelete(row)) {
      return new Arrival(Arrival.Action.DELETE, identity.of(row), project(row), new Key[0]);
    }
    Key[] targets = new Key[joinKeys.length];
    Arrays.setAll(targets, slot -> joinKeys[slot] == null ? null : joinKeys[slot].of(row));
    return new Arrival(Arrival.Action.UPSERT, identity.of(row), project(row), targets);
  }

  /** A driving row of a star that has no router. */
  DrivingChange unrouted(RowData row) {
    return Rows.isDelete(row)
        ? DrivingChange.delete(identity.of(row), project(row))
        : new DrivingChange(
            DrivingChange.Action.UPSERT, identity.of(row), project(row), new long[joinKeys.length]);
  }

  Claim claim(RowData row) {
    return claim(row, SymmetricJoin.LEFT, false);
  }

  /** A row of a pair's outer side, which is in the result even if its join key is NULL. */
  Claim outerClaim(RowData row, int side) {
    return claim(row, side, true);
  }

  private Claim claim(RowData row, int side, boolean outer) {
    Key owner = identity.of(row);
    boolean gone = Rows.isDelete(row);
    Key target = gone && moves ? null : joinKeys[0].of(row);
    if (target != null || moves && (gone || !outer)) {
      return new Claim(target, owner, gone ? null : project(row));
    }
    // Without a tracker every claim needs a key, also that of a group whose own key has a NULL.
    return new Claim(SymmetricJoin.alone(side, owner), owner, gone || !outer ? null : project(row));
  }

  /** A looked-up row that shares the driving row's key. With a NULL in that, it is no partner. */
  Reply partner(RowData row, int slot) {
    Key key = joinKeys[0].of(row);
    byte[] columns = key == null || Rows.isDelete(row) ? null : project(row);
    return new Reply(key == null ? identity.of(row) : key, slot, DrivingChange.NO_TICKET, columns);
  }

  private byte[] project(RowData row) {
    return takesAll ? Rows.bytes(row) : projection.of(new byte[][] {Rows.bytes(row)}, false);
  }
}
