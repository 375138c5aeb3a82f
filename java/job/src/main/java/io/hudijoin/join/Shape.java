package io.hudijoin.join;

import java.io.Serializable;
import java.util.List;

/**
 * What the rules need to know of a star: one driving table, and a slot for each looked-up table.
 *
 * @param ttlMillis how long a driving row may be idle, or 0 for ever
 */
public record Shape(List<Slot> slots, long ttlMillis) implements Serializable {
  /**
   * One looked-up table.
   *
   * @param required an inner join: with no partner here there is no wide row
   * @param shared the table has the driving row's key, so it needs no link
   */
  public record Slot(boolean required, boolean shared) implements Serializable {}

  public boolean retires() {
    return ttlMillis > 0;
  }

  /** Tables that all share a key need the assembler alone, unless rows retire. */
  public boolean needsRouter() {
    return retires() || slots.stream().anyMatch(slot -> !slot.shared);
  }
}
