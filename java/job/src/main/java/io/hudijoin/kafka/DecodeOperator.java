package io.hudijoin.kafka;

import io.hudijoin.Refusal;
import io.hudijoin.codec.CodecType;
import io.hudijoin.plan.Node;
import io.hudijoin.progress.Note;
import io.hudijoin.progress.Tally;
import io.hudijoin.row.Rows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.util.OutputTag;

/** Sends versions and rejects to side outputs. The main output is progress. */
final class DecodeOperator extends AbstractStreamOperator<Tally>
    implements OneInputStreamOperator<Received, Tally> {
  static final OutputTag<Version> VERSIONS =
      new OutputTag<>("versions", new CodecType<>(Version.Format.class));
  static final OutputTag<RowData> REJECTS =
      new OutputTag<>("rejects", Node.Rejects.COLUMNS.rowType());

  private static final long serialVersionUID = 1L;

  private final Node.KafkaScan scan;
  private transient Decoder decoder;
  private transient Rows rows;
  private transient Rows rejects;
  private transient Map<Integer, Long> offsets;
  private transient Map<String, Long> counts;

  DecodeOperator(Node.KafkaScan scan) {
    this.scan = scan;
  }

  @Override
  public void open() throws Exception {
    if (scan.only() != null) {
      scan.only().open(this);
    }
    rows = new Rows(scan.schema().columns());
    decoder = new Decoder(scan);
    rejects = new Rows(Node.Rejects.COLUMNS.columns());
    offsets = new HashMap<>();
    counts = new HashMap<>();
  }

  @Override
  public void processElement(StreamRecord<Received> element) {
    Received record = element.getValue();
    offsets.put(record.partition(), record.offset() + 1);
    counts.merge(KafkaCapture.RECORDS, 1L, Long::sum);
    List<Version> versions;
    try {
      versions = decoder.decode(record);
    } catch (BadRecord bad) {
      reject(record, bad.getMessage());
      return;
    }
    if (scan.only() != null) {
      versions = versions.stream().filter(this::passes).toList();
    }
    if (versions.isEmpty()) {
      counts.merge(KafkaCapture.SKIPPED, 1L, Long::sum);
    }
    versions.forEach(version -> output.collect(VERSIONS, new StreamRecord<>(version)));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    counts.putAll(Note.marks(offsets));
    output.collect(new StreamRecord<>(new Tally(0, Map.copyOf(counts))));
    counts.clear();
    offsets.clear();
  }

  private boolean passes(Version version) {
    RowData row = rows.view(version.row());
    return Rows.isDelete(row) || !Rows.isDelete(scan.only().apply(row));
  }

  private void reject(Received record, String cause) {
    if (scan.topic().rejects() == null) {
      throw new Refusal(
          "The record at offset %d of partition %d of the topic %s %s."
              .formatted(record.offset(), record.partition(), scan.topic().topic(), cause),
          "correct the format's options, or name a table for such records in rejects= (in a script,"
              + " 'hudijoin.rejects'), and submit again. No record has been passed over.");
    }
    Object[] values = {
      StringData.fromString(scan.topic().topic()),
      record.partition(),
      record.offset(),
      TimestampData.fromEpochMillis(record.millis()),
      StringData.fromString("The record " + cause),
      record.value()
    };
    output.collect(REJECTS, new StreamRecord<>(rejects.row(values, false)));
    counts.merge(KafkaCapture.REJECTED, 1L, Long::sum);
  }
}
