package io.hudijoin.verify.batch;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** An inner or left join in which a left row has one partner at most. It keeps the left's key. */
record LookUp(Side left, Side right, JoinColumns columns, Heading heading)
    implements BatchRelation {
  @Override
  public void forEach(Consumer<Object[]> action) {
    left.input.forEach(
        row -> {
          List<Object[]> partners = partners(row);
          if (left.kept || !partners.isEmpty()) {
            action.accept(columns.row(row, partners.isEmpty() ? null : partners.get(0)));
          }
        });
  }

  @Override
  public boolean trace(byte[] key, boolean filtered, Query.Blame blame) {
    boolean whole = left.input.trace(key, filtered || !left.kept, blame);
    Object[] row = left.row(key);
    if (row == null || left.joinKey(row) == null) {
      return whole;
    }
    List<Object[]> partners = partners(row);
    for (Object[] partner : partners) {
      whole &= right.input.trace(right.key(partner), true, blame);
    }
    if (partners.isEmpty()) {
      byte[] lost = right.keyOfPartner(left, row);
      whole &= lost == null || right.input.trace(lost, true, blame);
      whole &= lost != null && right.isExact() || !right.input.heading().hidesLosses();
    }
    return whole;
  }

  /** More than one only while a value of a unique key passes from row to row. */
  private List<Object[]> partners(Object[] row) {
    List<Object[]> partners = new ArrayList<>(1);
    right.matching(left.joinKey(row), partners::add);
    return partners;
  }
}
