package io.hudijoin.join.foreignkey;

import io.hudijoin.join.ttl.StaleLog;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.ProgressStore;
import java.io.Serializable;
import java.util.List;

/**
 * What the rules need to know of a star: one driving table, and a slot for each looked-up table.
 *
 * @param ttlMillis how long a driving row may be idle, or 0 for ever
 * @param log where stale keys wait for repair, or null if they are only counted
 * @param firstLoad tells when the first snapshot has reached every table
 */
public record StarShape(
    String id,
    List<Slot> slots,
    long ttlMillis,
    StaleLog log,
    CatchUp firstLoad,
    ProgressStore store)
    implements Serializable {
  /**
   * One looked-up table.
   *
   * @param required an inner join: with no partner here there is no wide row
   * @param exact no two primary keys of the table are equal as join keys
   * @param ttlMillis how long its rows may be idle, or 0 for ever
   */
  public record Slot(boolean required, boolean exact, long ttlMillis) implements Serializable {}

  /**
   * No repair, under way or to come, reads a mirror that lacks a change of an earlier epoch. The
   * join posts the oldest epoch that it still works on, so the answer may be late, but never early.
   */
  public long horizon() {
    return store.read(id).position();
  }

  public boolean retires() {
    return ttlMillis > 0;
  }

  public boolean repairs() {
    return log != null;
  }
}
