package io.hudijoin.join.ttl;

/**
 * When an entry last changed, by both clocks that {@link Retirement} goes by.
 *
 * @param idleSince by the wall clock
 */
public record Age(long idleSince, long epoch) {
  /** Of an entry that never retires. */
  public static final Age NONE = new Age(0, 0);
}
