package io.hudijoin.status;

/** Something that Python polls for. */
public interface Wait {
  /** Does not block. */
  boolean done();
}
