package io.hudijoin.source.kafka.gaps;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.ApiVersions;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.ClientRequest;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.ClientUtils;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.DefaultHostResolver;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.NetworkClient;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.NetworkClientUtils;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.Node;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.TopicPartition;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.Uuid;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.errors.TimeoutException;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.metrics.Metrics;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.protocol.Errors;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.record.Record;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.record.Records;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.requests.FetchRequest;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.requests.FetchResponse;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.utils.LogContext;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.utils.Time;

/**
 * A partition as its leader stores it. A consumer hides the markers of transactions, so it cannot
 * tell their offsets from those that compaction has emptied.
 */
public final class Batches implements AutoCloseable {
  /** The last that names a topic by its name. */
  private static final short FETCH_VERSION = 12;

  private static final int FETCH_BYTES = 4 << 20;
  private static final String CLIENT = "hudijoin-batches";

  private final Metrics metrics = new Metrics();
  private final NetworkClient client;
  private final Node leader;
  private final TopicPartition partition;
  private final int patience;

  public Batches(Properties properties, Node leader, TopicPartition partition, Duration patience) {
    this.leader = leader;
    this.partition = partition;
    this.patience = (int) patience.toMillis();
    client =
        ClientUtils.createNetworkClient(
            new ConsumerConfig(properties),
            CLIENT,
            metrics,
            CLIENT,
            new LogContext(),
            new ApiVersions(),
            Time.SYSTEM,
            1,
            this.patience,
            new ManualMetadataUpdater(List.of(leader)),
            new DefaultHostResolver());
  }

  /** The first offset from one on that holds neither a record nor a marker, or else {@code to}. */
  public long firstMissing(long from, long to) {
    long next = from;
    while (next < to) {
      long asked = next;
      for (Record record : fetch(asked).records()) {
        if (record.offset() > next) {
          return Math.min(next, to);
        }
        next = Math.max(next, record.offset() + 1);
      }
      if (next == asked) {
        return next;
      }
    }
    return to;
  }

  @Override
  public void close() {
    client.close();
    metrics.close();
  }

  private Records fetch(long offset) {
    FetchRequest.PartitionData wanted =
        new FetchRequest.PartitionData(Uuid.ZERO_UUID, offset, -1, FETCH_BYTES, Optional.empty());
    try {
      if (!NetworkClientUtils.awaitReady(client, leader, Time.SYSTEM, patience)) {
        throw new TimeoutException();
      }
      ClientRequest request =
          client.newClientRequest(
              leader.idString(),
              FetchRequest.Builder.forConsumer(
                  FETCH_VERSION, patience / 2, 1, Map.of(partition, wanted)),
              Time.SYSTEM.milliseconds(),
              true);
      FetchResponse response =
          (FetchResponse)
              NetworkClientUtils.sendAndReceive(client, request, Time.SYSTEM).responseBody();
      response.errorCounts().keySet().forEach(Errors::maybeThrow);
      return FetchResponse.recordsOrFail(response.data().responses().get(0).partitions().get(0));
    } catch (IOException e) {
      throw new TimeoutException(e);
    }
  }
}
