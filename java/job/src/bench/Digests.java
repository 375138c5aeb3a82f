package io.hudijoin.bench;

import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** The wide table of a join that runs alone: a hash of each order's row, or 0 where it has none. */
final class Digests {
  private static final LongAdder CHANGES = new LongAdder();
  private static int[] table;
  private static Schema schema;
  private static Rows rows;

  private Digests() {}

  static void open(int mostOrders, Schema wide) {
    table = new int[mostOrders + 1];
    schema = wide;
    rows = new Rows(wide.columns());
  }

  /** The changes of one order must come from one task. */
  static DataStreamSink<RowData> keep(DataStream<RowData> changes) {
    return changes
        .filter(Digests::take)
        .uid("digests")
        .sinkTo(new DiscardingSink<>())
        .uid("discard");
  }

  static long changes() {
    return CHANGES.sum();
  }

  /** How many orders differ from a file of the rows that are wanted. It spoils the table. */
  static long differences(Path wanted) throws IOException {
    try (Stream<String> lines = Files.lines(wanted)) {
      lines
          .map(line -> rows.row(Events.parse(line, 0, schema.columns()), false))
          .forEach(row -> table[(int) row.getLong(0)] ^= digest(row));
    }
    return Arrays.stream(table).filter(difference -> difference != 0).count();
  }

  private static boolean take(RowData row) {
    boolean gone = row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE;
    table[(int) row.getLong(0)] = gone ? 0 : digest(row);
    CHANGES.increment();
    return false;
  }

  private static int digest(RowData row) {
    int hash = 1;
    for (int i = 0; i < row.getArity(); i++) {
      hash = 1_000_003 * hash + Objects.hashCode(rows.get(row, i));
    }
    return hash == 0 ? 1 : hash;
  }
}
