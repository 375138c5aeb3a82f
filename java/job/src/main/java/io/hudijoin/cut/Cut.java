package io.hudijoin.cut;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.Collection;
import java.util.List;

/**
 * What a table holds as of a checkpoint. It is <em>whole</em> if it equals its query on MySQL as of
 * one position of each server.
 *
 * @param doubt null if it is whole
 * @param positions one for each source, and none unless it is whole
 */
public record Cut(Doubt doubt, List<Position> positions) {
  public static Cut doubtful(Doubt why) {
    return new Cut(why, List.of());
  }

  @JsonIgnore
  public boolean isWhole() {
    return doubt == null;
  }

  /** Whether only the positions may differ, as they do from one checkpoint to the next. */
  public boolean isLike(Cut other) {
    return doubt == other.doubt && sources().equals(other.sources());
  }

  /**
   * Whether tables that have these cuts at one checkpoint are as of one position. A table that has
   * had no change since its cut has kept up with its source, so a shared source is enough.
   */
  public static boolean agree(Collection<Cut> cuts) {
    List<Position> all = cuts.stream().flatMap(cut -> cut.positions.stream()).toList();
    return cuts.stream().allMatch(Cut::isWhole)
        && all.stream().allMatch(one -> all.stream().allMatch(other -> agree(one, other)));
  }

  private static boolean agree(Position one, Position other) {
    return !one.server().equals(other.server())
        || one.source().equals(other.source())
        || one.isAt(other);
  }

  private List<String> sources() {
    return positions.stream().map(Position::source).toList();
  }
}
