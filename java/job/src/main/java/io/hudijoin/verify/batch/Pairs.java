package io.hudijoin.verify.batch;

import java.util.HexFormat;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.data.StringData;

/**
 * Any other join. A row's key is the left's key, the right's and the join key, in hexadecimal and
 * with hyphens between. A NULL join key is spelt as the side's number and the row's own key.
 */
record Pairs(Side left, Side right, JoinColumns columns, Heading heading) implements BatchRelation {
  private static final HexFormat HEX = HexFormat.of();
  private static final Pattern KEY =
      Pattern.compile("((?:[0-9a-f]{2})*+)-((?:[0-9a-f]{2})*+)-((?:[0-9a-f]{2})*+)");

  @Override
  public void forEach(Consumer<Object[]> action) {
    left.input.forEach(
        one -> {
          boolean matched =
              right.matching(left.joinKey(one), other -> action.accept(row(one, other)));
          if (left.kept && !matched) {
            action.accept(row(one, null));
          }
        });
    if (right.kept) {
      right.input.forEach(
          other -> {
            if (!left.matching(right.joinKey(other), one -> {})) {
              action.accept(row(null, other));
            }
          });
    }
  }

  @Override
  public boolean trace(byte[] key, boolean filtered, Query.Blame blame) {
    Object[] row = heading.packer().keyRow(key);
    Matcher parts = KEY.matcher(row == null ? "" : row[row.length - 1].toString());
    if (!parts.matches()) {
      return true;
    }
    byte[] leftKey = HEX.parseHex(parts.group(1));
    byte[] rightKey = HEX.parseHex(parts.group(2));
    if (rightKey.length == 0) {
      return traceAlone(left, leftKey, right, filtered, blame);
    } else if (leftKey.length == 0) {
      return traceAlone(right, rightKey, left, filtered, blame);
    }
    return left.input.trace(leftKey, true, blame) & right.input.trace(rightKey, true, blame);
  }

  /** A partner that is gone shows by its own wide row, unless that is filtered out. */
  private static boolean traceAlone(
      Side side, byte[] key, Side other, boolean filtered, Query.Blame blame) {
    boolean[] whole = {side.input.trace(key, true, blame)};
    Object[] row = side.row(key);
    if (row == null || side.joinKey(row) == null) {
      return whole[0];
    }
    boolean matched =
        other.matching(
            side.joinKey(row),
            partner -> whole[0] &= other.input.trace(other.key(partner), true, blame));
    return whole[0] && (matched || !filtered || !other.input.heading().hidesLosses());
  }

  private Object[] row(Object[] one, Object[] other) {
    String leftKey = one == null ? "" : HEX.formatHex(left.key(one));
    String rightKey = other == null ? "" : HEX.formatHex(right.key(other));
    byte[] joinKey = one == null ? right.joinKey(other) : left.joinKey(one);
    String alone = one == null ? "01" + rightKey : "00" + leftKey;
    Object[] row = columns.row(one, other);
    row[row.length - 1] =
        StringData.fromString(
            leftKey + "-" + rightKey + "-" + (joinKey == null ? alone : HEX.formatHex(joinKey)));
    return row;
  }
}
