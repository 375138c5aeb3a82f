package io.hudijoin.error;

/** Why hudijoin refuses. Code decides by this what to do next, and never by a message's text. */
public enum Cause {
  /** The job's file, script or options ask for something that is wrong or not supported. */
  INVALID_JOB(false),
  /** The job is no longer the one whose state was saved, or whose tables are there. */
  JOB_CHANGED(false),
  /** A server, broker, cluster or store does not answer. */
  UNREACHABLE(true),
  /** A login, a grant or a certificate is refused, or a secret is missing. */
  ACCESS_DENIED(true),
  /** A server or topic has a setting under which its changes cannot be followed. */
  SOURCE_SETTING(true),
  /** A source table or topic is not there. */
  TABLE_MISSING(true),
  /** A column that the job uses is not there. */
  COLUMN_MISSING(true),
  /** A used column's type, a primary key or a unique index that a look-up needs has changed. */
  DEFINITION_CHANGED(false),
  /** Rows have changed, or may have, and the source's log does not say how: TRUNCATE is one way. */
  UNLOGGED_CHANGE(false),
  /** Changes that the job had not read yet were purged, compacted or cleaned. */
  HISTORY_LOST(false),
  /** The server, topic or table is not the one that the saved position belongs to. */
  SOURCE_REPLACED(false),
  /** One row cannot be decoded, computed, joined or written. */
  BAD_ROW(false),
  /** A folder holds what does not belong there, or lacks what the job left in it. */
  STORAGE(false),
  /** A newer hudijoin wrote the table, the record or the state. */
  LATER_FORMAT(false),
  /** Another run or verb holds the job or its tables, or the run that is needed is not there. */
  RUN_STATE(true),
  /** A part of the job has stood still for too long. */
  STALLED(true),
  /** The JVM, the machine or the Flink cluster lacks something that hudijoin needs. */
  ENVIRONMENT(false);

  private final boolean mayPass;

  Cause(boolean mayPass) {
    this.mayPass = mayPass;
  }

  /** Whether the same job may get past it later, with nothing loaded again. */
  public boolean mayPass() {
    return mayPass;
  }
}
