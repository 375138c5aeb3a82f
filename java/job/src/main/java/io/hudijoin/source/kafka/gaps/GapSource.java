package io.hudijoin.source.kafka.gaps;

import io.hudijoin.source.ForwardingReader;
import io.hudijoin.source.kafka.Received;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Flink's Kafka source, starting each partition past its {@link Gaps}. Flink saves the offset after
 * the last record, which is out of range once Kafka has deleted the marker that stood there.
 */
public record GapSource(KafkaSource<Received> source, Gaps gaps)
    implements Source<Received, KafkaPartitionSplit, KafkaSourceEnumState> {
  @Override
  public Boundedness getBoundedness() {
    return source.getBoundedness();
  }

  @Override
  public SourceReader<Received, KafkaPartitionSplit> createReader(SourceReaderContext context)
      throws Exception {
    return new ForwardingReader<>(source.createReader(context)) {
      @Override
      public void addSplits(List<KafkaPartitionSplit> splits) {
        reader.addSplits(splits.stream().map(GapSource.this::pastGaps).toList());
      }
    };
  }

  @Override
  public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> createEnumerator(
      SplitEnumeratorContext<KafkaPartitionSplit> context) {
    return source.createEnumerator(context);
  }

  @Override
  public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restoreEnumerator(
      SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState state)
      throws IOException {
    return source.restoreEnumerator(context, state);
  }

  @Override
  public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
    return source.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<KafkaSourceEnumState> getEnumeratorCheckpointSerializer() {
    return source.getEnumeratorCheckpointSerializer();
  }

  private KafkaPartitionSplit pastGaps(KafkaPartitionSplit split) {
    long offset = gaps.after(split.getPartition(), split.getStartingOffset());
    return new KafkaPartitionSplit(split.getTopicPartition(), offset);
  }
}
