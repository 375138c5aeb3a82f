package io.hudijoin.verify.batch;

import io.hudijoin.row.Schema;

/** A table that a query reads. */
public interface BatchSource {
  Schema schema();

  /** Packed rows by their keys. */
  Scratch.Space rows();

  /** Whether the job can miss a change of it, with no mirror to show which. */
  boolean hidesLosses();
}
