package io.hudijoin.source.mysql.cascade;

import io.hudijoin.source.mysql.cascade.CascadeGraph.Table;
import java.util.List;
import java.util.function.Consumer;

/** MySQL as it is now, which is ahead of the place where its binlog is being read. */
public interface Database {
  long binlogEnd();

  /**
   * Reads a chunk of a table. It lacks no change that was in the binlog at the call.
   *
   * @param start empty for the first chunk
   * @return where to go on, or null after the last chunk
   */
  String chunk(Table table, String start, Consumer<Object[]> rows);

  /** Null while MySQL holds up a commit that is in its binlog. */
  View view();

  /**
   * All tables at one moment. It has each transaction that starts before the binlog position {@code
   * from}, none that starts at {@code to} or later, and any of those in between.
   */
  interface View {
    long from();

    long to();

    /** Gives the rows whose columns equal one of the tuples. */
    void select(Table table, List<String> columns, List<Object[]> tuples, Consumer<Object[]> rows);

    void close();
  }
}
