package io.hudijoin.join.flink;

import io.hudijoin.expression.Calculation;
import io.hudijoin.join.ttl.Mirror;
import io.hudijoin.row.Rows;
import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;

/** A mirror's rows, put through the same steps as the stream's on their way to the join. */
record ReplayedMirror<T>(Mirror<RowData> table, Calculation calculation, Message<T> intake)
    implements Mirror<T> {
  /** Makes the join's message of a row. */
  interface Message<T> extends Function<RowData, T>, Serializable {}

  @Override
  public long covers(long completed) {
    return table.covers(completed);
  }

  @Override
  public Mirror.Scan<T> scan() {
    Mirror.Scan<RowData> rows = table.scan();
    return new Mirror.Scan<>() {
      @Override
      public boolean advance(Consumer<T> to) {
        return rows.advance(
            stored -> {
              RowData row = calculation.apply(stored);
              if (!Rows.isDelete(row)) {
                to.accept(intake.apply(row));
              }
            });
      }

      @Override
      public void close() {
        rows.close();
      }
    };
  }
}
