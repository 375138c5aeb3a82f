package io.hudijoin.kafka;

import io.hudijoin.codec.CodecType;
import io.hudijoin.plan.Node;
import io.hudijoin.progress.Tally;
import io.hudijoin.row.Rows;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/** Drops late versions. It keeps the stamp of each key's latest, also after a delete. */
final class LatestVersions extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<Version, RowData> {
  static final OutputTag<Tally> TALLIES = new OutputTag<>("tallies", Tally.TYPE);

  private static final long serialVersionUID = 1L;

  private final Node.KafkaScan scan;
  private transient ValueState<byte[]> latest;
  private transient Stamps stamps;
  private transient Rows rows;
  private transient long late;

  LatestVersions(Node.KafkaScan scan) {
    this.scan = scan;
  }

  @Override
  public void open() {
    latest =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("stamps", new CodecType<>(Stamps.Format.class)));
    stamps = new Stamps(scan);
    rows = new Rows(scan.schema().columns());
  }

  @Override
  public void processElement(StreamRecord<Version> element) throws IOException {
    Version version = element.getValue();
    byte[] before = latest.value();
    if (before == null || stamps.replaces(version.stamp(), before)) {
      latest.update(version.stamp());
      output.collect(new StreamRecord<>(rows.view(version.row())));
    } else {
      late++;
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    output.collect(TALLIES, new StreamRecord<>(new Tally(0, Map.of(KafkaCapture.LATE, late))));
    late = 0;
  }
}
