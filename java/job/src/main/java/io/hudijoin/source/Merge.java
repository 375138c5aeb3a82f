package io.hudijoin.source;

import java.util.List;

/** Sources that read one log at nearly the same place, of which one can go on for all. */
public interface Merge {
  /** The id of the source that goes on. */
  String into();

  List<String> from();

  /** Has that source wait for the others, through a few checkpoints. */
  void align();

  /** Whether no table would miss a change. That is final once the job has ended. */
  boolean isAligned();

  /** Leaves it what it needs to read the others' tables. */
  void handOver();
}
