package io.hudijoin.kafka;

import io.hudijoin.Refusal;
import io.hudijoin.codec.CodecType;
import io.hudijoin.plan.Node;
import io.hudijoin.progress.Note;
import io.hudijoin.progress.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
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
    decoder = new Decoder(scan);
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

  private void reject(Received record, String cause) {
    if (scan.topic().rejects() == null) {
      throw new Refusal(
          "The record at offset %d of partition %d of the topic %s %s."
              .formatted(record.offset(), record.partition(), scan.topic().topic(), cause),
          "correct the format's options, or name a table for such records in rejects= (in a script,"
              + " 'hudijoin.rejects'), and submit again. No record has been passed over.");
    }
    output.collect(REJECTS, new StreamRecord<>(decoder.reject(record, cause)));
    counts.merge(KafkaCapture.REJECTED, 1L, Long::sum);
  }
}
