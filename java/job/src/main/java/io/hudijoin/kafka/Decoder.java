package io.hudijoin.kafka;

import io.hudijoin.calc.Calculation;
import io.hudijoin.plan.Node;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** Turns a record into versions of keys: all that it holds, or none and a {@link BadRecord}. */
final class Decoder {
  private final String topic;
  private final Schema schema;
  private final Rows rejects = new Rows(Node.Rejects.COLUMNS.columns());
  private final Envelope envelope;
  private final Rows rows;
  private final Rows keys;
  private final Stamps stamps;
  private final Calculation only;
  private final int[] key;
  private final int order;

  Decoder(Node.KafkaScan scan) {
    topic = scan.topic().topic();
    schema = scan.schema();
    envelope = Envelope.of(scan);
    rows = new Rows(schema.columns());
    keys = new Rows(schema.keeping(List.of()).columns());
    stamps = new Stamps(scan);
    only = scan.only();
    key = schema.positions(schema.key());
    order = scan.topic().orderBy() == null ? -1 : schema.names().indexOf(scan.topic().orderBy());
  }

  List<Version> decode(Received record) {
    List<Version> versions = new ArrayList<>();
    for (Envelope.Change change : envelope.open(record.value())) {
      boolean deletes = change.after() == null;
      Object[] row = deletes ? change.before() : change.after();
      if (row == null) {
        throw new BadRecord("has null in place of a row");
      }
      if (!deletes && only != null && Rows.isDelete(only.apply(rows.row(row, false)))) {
        continue;
      }
      byte[] stamp = stamps.of(order < 0 ? null : required(row, order, "order_by"), record);
      Version version = version(row, deletes, stamp);
      if (!deletes && change.before() != null) {
        Object[] old = row.clone();
        Arrays.setAll(old, i -> change.before()[i] == null ? row[i] : change.before()[i]);
        Version left = version(old, true, stamp);
        if (!Arrays.equals(left.key(), version.key())) {
          versions.add(left);
        }
      }
      versions.add(version);
    }
    return versions;
  }

  /** The row of a rejects table for a record that is bad. */
  RowData reject(Received record, String cause) {
    Object[] values = {
      StringData.fromString(topic),
      record.partition(),
      record.offset(),
      TimestampData.fromEpochMillis(record.millis()),
      StringData.fromString("The record " + cause),
      record.value()
    };
    return rejects.row(values, false);
  }

  private Version version(Object[] row, boolean delete, byte[] stamp) {
    Object[] values = IntStream.of(key).mapToObj(i -> required(row, i, "key")).toArray();
    Object[] kept = delete ? new Object[row.length] : row;
    IntStream.of(key).forEach(i -> kept[i] = row[i]);
    return new Version(keys.pack(values, false), stamp, rows.pack(kept, delete));
  }

  private Object required(Object[] row, int column, String role) {
    if (row[column] == null) {
      throw new BadRecord(
          "has no value in the %s column %s".formatted(role, schema.names().get(column)));
    }
    return row[column];
  }
}
