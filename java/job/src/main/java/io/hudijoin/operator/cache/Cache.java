package io.hudijoin.operator.cache;

/** Stands before a state, and holds writes back. */
public interface Cache extends AutoCloseable {
  /** More writes than this would hold a barrier up. */
  int MOST_DUE = 200_000;

  /** A checkpoint lacks whatever was written after the last call. */
  void flush();

  @Override
  void close();
}
