package io.hudijoin.row;

/** The kinds of value that a column can hold. The names are stored with each table. */
public enum Kind {
  BOOLEAN,
  INT,
  BIGINT,
  FLOAT,
  DOUBLE,
  DECIMAL,
  STRING,
  BYTES,
  DATE,
  /** A reading of a wall clock, in no time zone. */
  DATETIME,
  /** An instant. */
  TIMESTAMP,
  /** Microseconds, since MySQL's TIME can be negative or longer than a day. */
  TIME,
  /** Of any other kind. */
  ARRAY
}
