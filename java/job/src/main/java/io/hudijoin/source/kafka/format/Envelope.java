package io.hudijoin.source.kafka.format;

import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import io.hudijoin.source.kafka.Received;
import io.hudijoin.source.kafka.versions.PartitionHistory;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** A format: what the value of a record says about rows. */
public interface Envelope {
  /** What a change does to the row of its key. */
  enum Action {
    /** Known to make a row where there was none. */
    INSERT,
    UPSERT,
    DELETE,
    /** A delete whose other columns may be fillers. */
    KEY_ONLY_DELETE
  }

  /**
   * Stands in a row for a value that the message leaves out, since it has not changed.
   *
   * @param otherwise the value to take if the key's last row is not known
   * @param cause null if that will do, or else why the record is then bad
   */
  record Unchanged(Object otherwise, String cause) {}

  /**
   * One row's change.
   *
   * @param row null if a delete does not name its row
   * @param before null, or the key that an update found. NULL in it is a column that did not change
   */
  record Change(Action action, Object[] row, Object[] before) {}

  /** Gives no change for a message that is about no row, and null for a tombstone. */
  List<Change> open(Received record, PartitionHistory history);

  /**
   * A column's value from a field of a record's key.
   *
   * @param field its node in Kafka Connect's schema, which may be missing
   */
  default Object keyValue(JsonNode value, JsonNode field, Column column) {
    return TextValues.parse(JsonTree.text(value), column);
  }

  /** Whether the format is a database's log, with deletes and {@link Unchanged} values. */
  static boolean isChangeLog(Node.KafkaScan scan) {
    return !List.of("csv", "json").contains(scan.topic().format());
  }

  static Envelope of(Node.KafkaScan scan, FormatOptions options, KeyFormat keys) {
    if (!scan.topic().format().equals("csv")) {
      options.allowTimestampFormat();
    }
    return switch (scan.topic().format()) {
      case "csv", "json" -> new Plain(scan, options, keys);
      case "debezium-json" -> new Debezium(scan, options);
      default -> new Canal(scan, options);
    };
  }
}
