package io.hudijoin.operator.rules;

import java.util.Locale;

/** What a join counts. The sums are part of the checkpoint, under these names. */
public enum Count {
  /** Driving rows in state that an inner join holds back. */
  WAITING,
  /** Times that a row was retired. */
  RETIRED,
  /** Wide rows that may be out of date because of a retirement. */
  STALE,
  /** Times that a row was read back from its mirror. */
  REPAIRED,
  /** Changed rows whose dependants have not all been rewritten yet. */
  REWRITING,
  /** Files of the {@code StaleLog} that wait for repair. */
  QUEUED,
  /** Values of a unique key that more than one row holds. */
  CONTESTED;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
