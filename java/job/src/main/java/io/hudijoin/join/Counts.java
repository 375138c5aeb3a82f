package io.hudijoin.join;

/** Where the join's rules report what they did. */
public interface Counts {
  /** What is counted. */
  enum Of {
    /** Driving rows in state that an inner join holds back. */
    WAITING,
    /** Times that a driving row was retired. */
    RETIRED,
    /** Retired rows whose partner has changed since. */
    STALE
  }

  void add(Of what, long delta);
}
