package io.hudijoin.source.kafka;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.Serializable;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.TopicPartition;

/**
 * Where a source first read a topic. It is settled before the job starts and kept in its record, so
 * that "latest" means the same after a crash that came before the first checkpoint.
 *
 * @param asked as the author gave it
 * @param topicId tells the topic from a later one of the same name
 * @param offsets by partition. One that is added later is read from its beginning.
 * @param loadedAt where the partitions ended when a refill began, or null
 */
public record TopicStart(
    int format,
    String asked,
    String topicId,
    Map<Integer, Long> offsets,
    @JsonInclude(JsonInclude.Include.NON_NULL) Map<Integer, Long> loadedAt)
    implements Serializable {
  static final int FORMAT = 1;

  public long of(int partition) {
    return offsets.getOrDefault(partition, 0L);
  }

  /** The same, for Flink's source. */
  record Initializer(TopicStart start) implements OffsetsInitializer {
    @Override
    public Map<TopicPartition, Long> getPartitionOffsets(
        Collection<TopicPartition> partitions, PartitionOffsetsRetriever retriever) {
      return partitions.stream()
          .collect(Collectors.toMap(each -> each, each -> start.of(each.partition())));
    }

    @Override
    @SuppressWarnings("deprecation")
    public OffsetResetStrategy getAutoOffsetResetStrategy() {
      return OffsetResetStrategy.NONE;
    }
  }
}
