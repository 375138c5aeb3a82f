package io.hudijoin.bench;

import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** Plays files of lines "table,kind,row" in one task, as a binlog is read, and then idles. */
@SuppressWarnings("deprecation")
final class Events extends RichParallelSourceFunction<String> {
  private static final long serialVersionUID = 1L;
  private static final CompletableFuture<Long> STARTED_AT = new CompletableFuture<>();
  private static volatile long changes;

  private final List<String> files;
  private final boolean beforeImages;

  private Events(List<String> files, boolean beforeImages) {
    this.files = files;
    this.beforeImages = beforeImages;
  }

  static Map<String, DataStream<RowData>> read(
      StreamExecutionEnvironment env,
      List<String> files,
      Map<String, Schema> tables,
      boolean beforeImages) {
    Map<String, OutputTag<RowData>> tags = new HashMap<>();
    tables.forEach((name, schema) -> tags.put(name, new OutputTag<>(name, schema.rowType())));
    SingleOutputStreamOperator<Void> split =
        env.addSource(new Events(files, beforeImages), "events", Types.STRING)
            .uid("events")
            .process(new Splitter(tables, tags, beforeImages), Types.VOID)
            .uid("tables");
    Map<String, DataStream<RowData>> streams = new HashMap<>();
    tags.forEach(
        (name, tag) -> streams.put(name, split.getSideOutput(tag).filter(row -> true).uid(name)));
    return streams;
  }

  static void play() {
    STARTED_AT.complete(System.nanoTime());
  }

  static boolean isExhausted() {
    return changes > 0;
  }

  /** An update counts once. */
  static long changes() {
    return changes;
  }

  static long startedAt() {
    return STARTED_AT.join();
  }

  @Override
  public void run(SourceContext<String> context) throws IOException {
    if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
      STARTED_AT.join();
      changes = emit(context);
    }
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.park();
    }
  }

  private long emit(SourceContext<String> context) throws IOException {
    long count = 0;
    for (String file : files) {
      try (BufferedReader lines = Files.newBufferedReader(Path.of(file))) {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          boolean before = line.startsWith("-U", line.indexOf(',') + 1);
          count += before ? 0 : 1;
          if (beforeImages || !before) {
            synchronized (context.getCheckpointLock()) {
              context.collect(line);
            }
          }
        }
      }
    }
    return count;
  }

  @Override
  public void cancel() {}

  /** The values of a line's fields, from a position on. */
  static Object[] parse(String line, int start, List<Column> columns) {
    Object[] values = new Object[columns.size()];
    for (int i = 0, from = start; i < values.length; i++) {
      int to = i + 1 < values.length ? line.indexOf(',', from) : line.length();
      values[i] = from == to ? null : value(line, from, to, columns.get(i));
      from = to + 1;
    }
    return values;
  }

  private static Object value(String line, int from, int to, Column column) {
    return switch (column.kind()) {
      case INT -> number(line, from, to);
      case BIGINT -> (long) number(line, from, to);
      case DECIMAL -> decimal(100L * number(line, from, to - 3) + number(line, to - 2, to), column);
      case DATETIME ->
          TimestampData.fromLocalDateTime(
              LocalDateTime.of(
                  number(line, from, from + 4),
                  number(line, from + 5, from + 7),
                  number(line, from + 8, from + 10),
                  number(line, from + 11, from + 13),
                  number(line, from + 14, from + 16),
                  number(line, from + 17, from + 19)));
      default -> StringData.fromString(line.substring(from, to));
    };
  }

  private static DecimalData decimal(long cents, Column column) {
    return DecimalData.isCompact(column.precision())
        ? DecimalData.fromUnscaledLong(cents, column.precision(), column.scale())
        : DecimalData.fromBigDecimal(BigDecimal.valueOf(cents, 2), column.precision(), 2);
  }

  private static int number(String line, int from, int to) {
    return Integer.parseInt(line, from, to, 10);
  }

  private static final class Splitter extends ProcessFunction<String, Void> {
    private static final long serialVersionUID = 1L;

    private final Map<String, Schema> tables;
    private final Map<String, OutputTag<RowData>> tags;
    private final boolean beforeImages;
    private final Map<String, Rows> rows = new HashMap<>();

    Splitter(Map<String, Schema> tables, Map<String, OutputTag<RowData>> tags, boolean images) {
      this.tables = tables;
      this.tags = tags;
      beforeImages = images;
    }

    @Override
    public void processElement(String line, Context context, Collector<Void> out) {
      int comma = line.indexOf(',');
      String table = line.substring(0, comma);
      List<Column> columns = tables.get(table).columns();
      RowData row =
          rows.computeIfAbsent(table, any -> new Rows(columns))
              .row(parse(line, comma + 4, columns), line.charAt(comma + 2) == 'D');
      if (beforeImages && line.charAt(comma + 2) == 'U') {
        row.setRowKind(
            line.charAt(comma + 1) == '-' ? RowKind.UPDATE_BEFORE : RowKind.UPDATE_AFTER);
      }
      context.output(tags.get(table), row);
    }
  }
}
