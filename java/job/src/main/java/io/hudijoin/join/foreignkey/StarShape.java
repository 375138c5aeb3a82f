package io.hudijoin.join.foreignkey;

import io.hudijoin.join.ttl.StaleLog;
import java.io.Serializable;
import java.util.List;

/**
 * What the rules need to know of a star: one driving table, and a slot for each looked-up table.
 *
 * @param ttlMillis how long a driving row may be idle, or 0 for ever
 * @param log where stale keys wait for repair, or null if they are only counted
 */
public record StarShape(List<Slot> slots, long ttlMillis, StaleLog log, Signals signals)
    implements Serializable {
  /**
   * One looked-up table.
   *
   * @param required an inner join: with no partner here there is no wide row
   * @param shared the table has the driving row's key, so it needs no link
   * @param exact no two primary keys of the table are equal as join keys
   * @param ttlMillis how long its rows may be idle, or 0 for ever
   */
  public record Slot(boolean required, boolean shared, boolean exact, long ttlMillis)
      implements Serializable {}

  /** What the rest of the job tells a star's tasks. An answer may be late, but never early. */
  public interface Signals extends Serializable {
    /** Whether the first snapshot has reached every table. */
    boolean loaded();

    /** No repair, under way or to come, reads a mirror that lacks a change of an earlier epoch. */
    long horizon();
  }

  public boolean retires() {
    return ttlMillis > 0;
  }

  public boolean repairs() {
    return log != null;
  }

  /** Tables that all share a key need the assembler alone. */
  public boolean needsRouter() {
    return slots.stream().anyMatch(slot -> !slot.shared);
  }
}
