package io.hudijoin.source.kafka.gaps;

import java.io.IOException;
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
public record Batches(Node leader, TopicPartition partition, int patienceMillis) {
  /** The last that names a topic by its name. */
  private static final short FETCH_VERSION = 12;

  private static final int FETCH_BYTES = 4 << 20;
  private static final String CLIENT = "hudijoin-batches";

  /** The first offset from one on that holds neither a record nor a marker, or else {@code to}. */
  public long firstMissing(Properties properties, long from, long to) {
    if (leader == null || leader.isEmpty()) {
      throw new TimeoutException();
    }
    try (Metrics metrics = new Metrics();
        NetworkClient client = connect(properties, metrics)) {
      long next = from;
      while (next < to) {
        long asked = next;
        for (Record record : fetch(client, asked).records()) {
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
    } catch (IOException e) {
      throw new TimeoutException(e);
    }
  }

  private NetworkClient connect(Properties properties, Metrics metrics) {
    return ClientUtils.createNetworkClient(
        new ConsumerConfig(properties),
        CLIENT,
        metrics,
        CLIENT,
        new LogContext(),
        new ApiVersions(),
        Time.SYSTEM,
        1,
        patienceMillis,
        new ManualMetadataUpdater(List.of(leader)),
        new DefaultHostResolver());
  }

  private Records fetch(NetworkClient client, long offset) throws IOException {
    if (!NetworkClientUtils.awaitReady(client, leader, Time.SYSTEM, patienceMillis)) {
      throw new TimeoutException();
    }
    FetchRequest.PartitionData wanted =
        new FetchRequest.PartitionData(Uuid.ZERO_UUID, offset, -1, FETCH_BYTES, Optional.empty());
    FetchRequest.Builder fetch =
        FetchRequest.Builder.forConsumer(
            FETCH_VERSION, patienceMillis / 2, 1, Map.of(partition, wanted));
    ClientRequest request =
        client.newClientRequest(leader.idString(), fetch, Time.SYSTEM.milliseconds(), true);
    FetchResponse response =
        (FetchResponse)
            NetworkClientUtils.sendAndReceive(client, request, Time.SYSTEM).responseBody();
    response.errorCounts().keySet().forEach(Errors::maybeThrow);
    return FetchResponse.recordsOrFail(response.data().responses().get(0).partitions().get(0));
  }
}
