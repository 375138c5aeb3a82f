package io.hudijoin.mysql;

import io.hudijoin.row.Schema;
import java.io.Serializable;

/** A table that a source reads. */
record CapturedTable(String database, String table, Schema schema) implements Serializable {
  String name() {
    return database + "." + table;
  }
}
