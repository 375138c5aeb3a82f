package io.hudijoin.kafka;

import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** A format: what the value of a record says about rows. */
interface Envelope {
  /**
   * One row's change. Either side may be null.
   *
   * @param before of an update, it may hold NULL for a column that did not change
   */
  record Change(Object[] before, Object[] after) {}

  /** Gives no change for a message that is about no row. A tombstone's value is null. */
  List<Change> open(byte[] value);

  static Envelope of(Node.KafkaScan scan) {
    FormatOptions options = new FormatOptions(scan.topic());
    List<Column> columns = scan.schema().columns();
    RowType texts = Syntax.texts(scan.schema().names());
    if (!scan.topic().format().equals("csv")) {
      // Both forms are always read.
      options.oneOf("timestamp-format.standard", "sql", "iso-8601");
    }
    Envelope envelope =
        switch (scan.topic().format()) {
          case "csv" -> plain(Syntax.csv(texts, options), columns);
          case "json" -> plain(Syntax.json(texts, options.flag("fail-on-missing-field")), columns);
          case "debezium-json" -> new Debezium(scan, options);
          default -> new Canal(scan.schema(), options);
        };
    options.requireNoOthers();
    return envelope;
  }

  /** The value of each column, from a row of texts. */
  static Object[] values(RowData texts, BiFunction<String, Integer, Object> parse) {
    Object[] values = new Object[texts.getArity()];
    Arrays.setAll(values, i -> texts.isNullAt(i) ? null : parse.apply(text(texts, i), i));
    return values;
  }

  static String text(RowData row, int field) {
    return row.isNullAt(field) ? "" : row.getString(field).toString();
  }

  private static Envelope plain(Syntax syntax, List<Column> columns) {
    return value -> {
      if (value == null) {
        throw new BadRecord("is a tombstone, and this format has no deletes");
      }
      return syntax.parse(value).stream()
          .map(
              row ->
                  new Change(
                      null, values(row, (text, i) -> TextValues.parse(text, columns.get(i)))))
          .toList();
    };
  }
}
