package io.hudijoin.join.symmetric;

import io.hudijoin.codec.CountCodec;
import io.hudijoin.join.Claim;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.JoinedChange;
import io.hudijoin.join.Ports;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import io.hudijoin.operator.rules.KeyedValues;
import io.hudijoin.operator.rules.Rules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Once its fan-outs are done, the rows put out for a join key are every left row with every right
 * row, and each row of an outer side alone if the other side has none. Both sides follow one set of
 * rules, which serves every kind of join and any number of rows on either side.
 *
 * <p>The join key is part of a joined row's key. So each such row has one writer, and when two rows
 * move together the old task's delete cannot land on the new task's row.
 */
public final class SymmetricJoin implements Rules.Two<Claim, Claim> {
  public static final int LEFT = 0;
  public static final int RIGHT = 1;

  private final Host host;
  private final List<Boolean> outer;
  private final List<KeyedMap<Member>> members = new ArrayList<>();
  private final List<KeyedValues<Long>> sizes = new ArrayList<>();
  private final FanOuts fanOuts;

  /** {@code outer} says for each side whether its rows stay without a partner. */
  public SymmetricJoin(Host host, List<Boolean> outer, FanOuts.Pace pace) {
    this.host = host;
    this.outer = outer;
    for (String side : List.of("left", "right")) {
      members.add(host.map(side, Member.Format.class));
      sizes.add(host.values(side + "-size", CountCodec.class));
    }
    fanOuts =
        new FanOuts(host, pace, due -> due.owner() == null ? new Pads(due) : new Matches(due));
  }

  /** A key for a row whose join key is NULL. No other row has it, and no value encodes to it. */
  public static Key alone(int side, Key owner) {
    byte[] bytes = new byte[1 + owner.bytes().length];
    bytes[0] = (byte) side;
    System.arraycopy(owner.bytes(), 0, bytes, 1, owner.bytes().length);
    return new Key(bytes);
  }

  @Override
  public void first(Claim claim) {
    accept(LEFT, claim);
  }

  @Override
  public void second(Claim claim) {
    accept(RIGHT, claim);
  }

  @Override
  public Stream<Rules> parts() {
    return Stream.of(fanOuts);
  }

  private void accept(int side, Claim claim) {
    Key key = claim.target();
    Member old = members.get(side).get(key, claim.owner());
    byte[] before = old == null ? null : old.columns();
    if (Arrays.equals(before, claim.columns())) {
      return;
    }
    boolean padded = old != null && old.padded();
    members.get(side).put(key, claim.owner(), new Member(claim.columns(), padded));
    int other = RIGHT - side;
    // Only an outer side needs to know whether the other is empty.
    boolean firstOrLast = false;
    if (outer.get(other) && (before == null || claim.columns() == null)) {
      long size = size(side, key) + (before == null ? 1 : -1);
      sizes.get(side).put(key, size == 0 ? null : size);
      firstOrLast = size == (before == null ? 1 : 0);
    }
    // A request can run other scans, so this row's own must hear of the change first.
    fanOuts.request(new FanOuts.Due(key, side, claim.owner()));
    if (firstOrLast) {
      fanOuts.request(new FanOuts.Due(key, other, null));
    }
  }

  private long size(int side, Key key) {
    return Objects.requireNonNullElse(sizes.get(side).get(key), 0L);
  }

  private boolean pads(int side, Key key) {
    return outer.get(side) && size(RIGHT - side, key) == 0;
  }

  /** Puts out the row of {@code due}'s side with one of the other, or with none. */
  private void emit(
      FanOuts.Due due, Key owner, Key partner, byte[] columns, byte[] partners, boolean delete) {
    String[] keys = new String[2];
    byte[][] parts = new byte[2][];
    keys[due.side()] = owner.toString();
    parts[due.side()] = columns;
    keys[RIGHT - due.side()] = partner == null ? "" : partner.toString();
    parts[RIGHT - due.side()] = partners;
    String key = keys[LEFT] + "-" + keys[RIGHT] + "-" + due.target();
    host.emit(Ports.WIDE, new JoinedChange(delete, key, parts));
  }

  /**
   * Joins a changed row to each of the other side. A deleted row stays in state until this ends, or
   * two rows that are deleted together could each miss the other.
   */
  private final class Matches extends FanOuts.Scan<Member> {
    private Member row;

    Matches(FanOuts.Due due) {
      super(due, members.get(RIGHT - due.side()));
    }

    @Override
    protected BiConsumer<Key, Member> turn() {
      row = members.get(due.side()).get(due.target(), due.owner());
      byte[] columns = row.columns();
      return (key, other) -> {
        boolean gone = columns == null || other.columns() == null;
        emit(due, due.owner(), key, columns, other.columns(), gone);
      };
    }

    @Override
    protected void finish() {
      boolean padded = row.columns() != null && pads(due.side(), due.target());
      if (padded || row.padded()) {
        emit(due, due.owner(), null, row.columns(), null, !padded);
      }
      if (row.columns() == null || padded != row.padded()) {
        Member next = row.columns() == null ? null : new Member(row.columns(), padded);
        members.get(due.side()).put(due.target(), due.owner(), next);
      }
    }
  }

  /** Adds or removes the lone rows of one side, after the other has lost or gained its only row. */
  private final class Pads extends FanOuts.Scan<Member> {
    Pads(FanOuts.Due due) {
      super(due, members.get(due.side()));
    }

    @Override
    protected BiConsumer<Key, Member> turn() {
      boolean padded = pads(due.side(), due.target());
      return (key, row) -> {
        if (row.columns() != null && row.padded() != padded) {
          emit(due, key, null, row.columns(), null, !padded);
          members.get(due.side()).put(due.target(), key, new Member(row.columns(), padded));
        }
      };
    }
  }
}
