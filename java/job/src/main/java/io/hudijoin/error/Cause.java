package io.hudijoin.error;

import java.util.Set;

/** Why hudijoin refuses. Code decides by this what to do next, and never by a message's text. */
public enum Cause {
  /** The job's file, script or options ask for something that is wrong or not supported. */
  INVALID_JOB,
  /** The job is no longer the one whose state was saved, or whose tables are there. */
  JOB_CHANGED,
  /** A server, broker, cluster or store does not answer. */
  UNREACHABLE,
  /** A login, a grant or a certificate is refused, or a secret is missing. */
  ACCESS_DENIED,
  /** A server or topic has a setting under which its changes cannot be followed. */
  SOURCE_SETTING,
  /** A source table or topic is not there. */
  TABLE_MISSING,
  /** A table that a mirror() found has been dropped or renamed. That is no fault. */
  DROPPED,
  /** A column that the job uses is not there. */
  COLUMN_MISSING,
  /** A used column's type, a primary key or a unique index that a look-up needs has changed. */
  DEFINITION_CHANGED,
  /** Rows have changed, or may have, and the source's log does not say how: TRUNCATE is one way. */
  UNLOGGED_CHANGE,
  /** Changes that the job had not read yet were purged, compacted or cleaned. */
  HISTORY_LOST,
  /** Another MySQL server answers at the address. A new plan tells whether it can be followed. */
  FAILOVER,
  /** The server, topic or table is not the one that the saved position belongs to. */
  SOURCE_REPLACED,
  /** One row cannot be decoded, computed, joined or written. */
  BAD_ROW,
  /** A folder holds what does not belong there, or lacks what the job left in it. */
  STORAGE,
  /** A newer hudijoin wrote the table, the record or the state. */
  LATER_FORMAT,
  /** Another run or verb holds the job or its tables, or the run that is needed is not there. */
  RUN_STATE,
  /** A part of the job has stood still for too long. */
  STALLED,
  /** The JVM, the machine or the Flink cluster lacks something that hudijoin needs. */
  ENVIRONMENT;

  /** Whether the same job may get past it later, with nothing loaded again. */
  public boolean mayPass() {
    return Set.of(
            UNREACHABLE,
            ACCESS_DENIED,
            SOURCE_SETTING,
            TABLE_MISSING,
            COLUMN_MISSING,
            FAILOVER,
            RUN_STATE,
            STALLED)
        .contains(this);
  }

  /** {@link Refusal} says how the two texts read. */
  public Refusal refusal(String found, String fix) {
    return new Refusal(this, found, fix);
  }
}
