package io.hudijoin.source.kafka.format;

import io.hudijoin.plan.Node;
import io.hudijoin.row.Schema;
import io.hudijoin.source.kafka.Received;
import io.hudijoin.source.kafka.versions.PartitionHistory;
import java.util.ArrayList;
import java.util.List;

/** CSV or JSON, in which a value is a row. */
final class Plain implements Envelope {
  private final Schema schema;
  private final KeyFormat keys;
  private final int[] inValue;
  private final RecordSplitter syntax;

  Plain(Node.KafkaScan scan, FormatOptions options, KeyFormat keys) {
    this.keys = keys;
    schema = scan.schema();
    List<String> names = new ArrayList<>(schema.names());
    names.removeAll(keys.leftOutOfValue());
    inValue = schema.positions(names);
    syntax =
        scan.topic().format().equals("csv")
            ? RecordSplitter.csv(names, options)
            : RecordSplitter.json(names, options);
  }

  @Override
  public List<Change> open(Received record, PartitionHistory history) {
    int width = schema.columns().size();
    Object[] ofKey = inValue.length == width ? new Object[width] : keys.read(record.key(), this);
    if (inValue.length == 0) {
      return List.of(new Change(Action.UPSERT, ofKey, null));
    }
    List<Change> changes = new ArrayList<>();
    for (String[] texts : syntax.parse(record.value())) {
      Object[] row = ofKey.clone();
      TextValues.fill(row, inValue, texts, schema);
      changes.add(new Change(Action.UPSERT, row, null));
    }
    return changes;
  }
}
