package io.hudijoin.source.kafka.versions;

import io.hudijoin.expression.Calculation;
import io.hudijoin.plan.Node;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.source.kafka.Received;
import io.hudijoin.source.kafka.Rejects;
import io.hudijoin.source.kafka.format.BadRecord;
import io.hudijoin.source.kafka.format.Envelope;
import io.hudijoin.source.kafka.format.Envelope.Action;
import io.hudijoin.source.kafka.format.Envelope.Change;
import io.hudijoin.source.kafka.format.Envelope.Unchanged;
import io.hudijoin.source.kafka.format.FormatOptions;
import io.hudijoin.source.kafka.format.KeyFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;

/** Turns a record into versions of keys: all that it holds, or none and a {@link BadRecord}. */
public final class Decoder {
  private static final long[] NONE = {};

  private final Schema schema;
  private final Rejects rejects;
  private final KeyFormat keyFormat;
  private final Envelope envelope;
  private final boolean changeLog;
  private final Rows rows;
  private final Rows keys;
  private final Stamps stamps;
  private final Calculation only;
  private final int[] key;
  private final int order;

  /** By partition. The job saves them with its offsets. */
  public final Map<Integer, PartitionHistory> histories = new HashMap<>();

  /** Refuses options that the format does not have. */
  public Decoder(Node.KafkaScan scan) {
    schema = scan.schema();
    rejects = new Rejects(scan);
    FormatOptions options = new FormatOptions(scan.topic());
    keyFormat = new KeyFormat(scan, options);
    envelope = Envelope.of(scan, options, keyFormat);
    options.requireNoOthers();
    changeLog = Envelope.isChangeLog(scan);
    rows = new Rows(schema.columns());
    keys = new Rows(schema.keeping(List.of()).columns());
    stamps = new Stamps(scan);
    only = scan.only();
    key = schema.positions(schema.key());
    order = scan.topic().orderBy() == null ? -1 : schema.names().indexOf(scan.topic().orderBy());
  }

  /** Takes the records of each partition in their order. */
  public List<Version> decode(Received record) {
    PartitionHistory history = histories.computeIfAbsent(record.partition(), PartitionHistory::new);
    history.offset = record.offset();
    List<Change> changes = record.value() == null ? null : envelope.open(record, history);
    if (changes == null) {
      return tombstone(record, history);
    }
    List<Version> versions = new ArrayList<>();
    for (Change change : changes) {
      if (change.action() == Action.INSERT || change.action() == Action.UPSERT) {
        upsert(change, record, versions);
      } else if (change.row() == null) {
        versions.add(deleteByKey(record, history, "has no before image with the key, and"));
      } else {
        boolean keyOnly = change.action() == Action.KEY_ONLY_DELETE;
        versions.add(delete(change.row(), stamp(change.row(), keyOnly, record)));
      }
    }
    if (record.key() != null && !versions.isEmpty()) {
      learn(record.key(), versions, history);
    }
    return versions;
  }

  private void upsert(Change change, Received record, List<Version> to) {
    Object[] row = change.row();
    long[] lacking = NONE;
    byte[] reject = null;
    for (int i = 0; i < row.length; i++) {
      if (row[i] instanceof Unchanged unchanged) {
        lacking = ArrayUtils.add(lacking, (long) i);
        row[i] = unchanged.otherwise();
        reject = unchanged.cause() == null ? reject : rejects.row(record, unchanged.cause());
      }
    }
    byte[] packed = rows.pack(row, false);
    boolean passed =
        only != null && lacking.length == 0 && Rows.isDelete(only.apply(rows.view(packed)));
    boolean lacksKey = passed && IntStream.of(key).anyMatch(i -> row[i] == null);
    if (passed && (!changeLog || lacksKey || order >= 0 && row[order] == null)) {
      return;
    }
    byte[] stamp = stamp(row, false, record);
    boolean inserts = change.action() == Action.INSERT;
    Version version = new Version(key(row), stamp, packed, inserts, passed, lacking, reject);
    if (change.before() != null && !passed) {
      Object[] old = row.clone();
      Arrays.setAll(old, i -> change.before()[i] == null ? row[i] : change.before()[i]);
      if (!Arrays.equals(key(old), version.key())) {
        to.add(delete(old, stamp));
      }
    }
    to.add(version);
  }

  /**
   * A change log has deletes of its own, so a tombstone says nothing new if one has just come under
   * its key. Nor does it without a key, since no compacted topic can hold such a record.
   */
  private List<Version> tombstone(Received record, PartitionHistory history) {
    if (changeLog && (record.key() == null || history.hasJustDeleted(record.key()))) {
      return List.of();
    }
    return List.of(deleteByKey(record, history, "is a tombstone, and"));
  }

  /** Of the row that the record's key names. {@code what} starts the cause if it names none. */
  private Version deleteByKey(Received record, PartitionHistory history, String what) {
    try {
      if (keyFormat.isBare(record.key()) && history.strayKeys) {
        throw new BadRecord("earlier records had keys other than those of their rows");
      }
      return delete(keyFormat.read(record.key(), envelope), stamps.of(null, true, record));
    } catch (BadRecord bad) {
      throw new BadRecord(
          "%s does not name a row: %s. The option key.format tells how keys are written"
              .formatted(what, bad.getMessage().replaceFirst("^has", "it has")));
    }
  }

  /** A bare key may be anything, such as a customer's number in a topic of orders. */
  private void learn(byte[] recordKey, List<Version> versions, PartitionHistory history) {
    if (changeLog) {
      history.noteChange(
          recordKey, Rows.isDelete(rows.view(versions.get(versions.size() - 1).row())));
    }
    if (keyFormat.isBare(recordKey) && !history.strayKeys) {
      try {
        byte[] named = key(keyFormat.read(recordKey, envelope));
        if (versions.stream().noneMatch(version -> Arrays.equals(version.key(), named))) {
          history.strayKeys = true;
        }
      } catch (BadRecord unread) {
        history.strayKeys = true;
      }
    }
  }

  private byte[] stamp(Object[] row, boolean keyOnly, Received record) {
    Object value = order < 0 ? null : keyOnly ? row[order] : required(row, order, "order_by");
    return stamps.of(value, keyOnly, record);
  }

  private Version delete(Object[] row, byte[] stamp) {
    Object[] kept = new Object[row.length];
    IntStream.of(key).forEach(i -> kept[i] = row[i]);
    return new Version(key(row), stamp, rows.pack(kept, true), false, false, NONE, null);
  }

  private byte[] key(Object[] row) {
    return keys.pack(IntStream.of(key).mapToObj(i -> required(row, i, "key")).toArray(), false);
  }

  private Object required(Object[] row, int column, String role) {
    if (row[column] == null) {
      throw new BadRecord(
          "has no value in the %s column %s".formatted(role, schema.names().get(column)));
    }
    return row[column];
  }
}
