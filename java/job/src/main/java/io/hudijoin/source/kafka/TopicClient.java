package io.hudijoin.source.kafka;

import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.plan.Node;
import io.hudijoin.source.kafka.gaps.Batches;
import io.hudijoin.source.kafka.gaps.Compaction;
import io.hudijoin.source.kafka.gaps.Gaps;
import io.hudijoin.source.kafka.versions.Decoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.admin.Admin;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.admin.Config;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.admin.TopicDescription;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.KafkaException;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.TopicPartition;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.config.ConfigException;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.config.ConfigResource;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.errors.ApiException;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.errors.AuthenticationException;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.errors.AuthorizationException;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.errors.RetriableException;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.errors.TimeoutException;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Looks at a topic from outside the job. Each failure is a refusal. */
public final class TopicClient implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(50);
  private static final int STEP_BACK = 16;

  private final FromKafka topic;
  private final String name;
  private final Properties properties;
  private final Admin admin;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<Integer, Long> lastRecords = new HashMap<>();
  private final Map<Integer, Gaps.Gap> tails = new ConcurrentHashMap<>();
  private volatile boolean closed;

  /** Also refuses the topic's format options. {@code given} is its properties as JSON. */
  public TopicClient(Node.KafkaScan scan, String given) {
    new Decoder(scan);
    topic = scan.topic();
    name = topic.topic();
    properties = ClientProperties.of(topic, given);
    properties.put("default.api.timeout.ms", String.valueOf(PATIENCE.toMillis()));
    properties.put("request.timeout.ms", String.valueOf(PATIENCE.toMillis()));
    properties.put("fetch.max.wait.ms", "10");
    consumer = asking(() -> new KafkaConsumer<>(properties));
    admin = asking(() -> Admin.create(properties));
  }

  /** Where {@code start=} points now. */
  public synchronized TopicStart start() {
    TopicDescription found = describe();
    Map<TopicPartition, Long> offsets = asking(() -> startOffsets(partitions(found)));
    return new TopicStart(
        TopicStart.FORMAT, topic.start(), found.topicId().toString(), byNumber(offsets), null);
  }

  /** Refuses a topic that has lost records which a source, now at {@code read}, still needs. */
  synchronized void requireWhole(TopicStart start, IntToLongFunction read) {
    if (!describe().topicId().toString().equals(start.topicId())) {
      String found =
          "The topic %s at %s is not the one that the job has read, but another of that name."
              .formatted(name, topic.servers());
      throw Cause.SOURCE_REPLACED.refusal(found, Refusal.START_OVER).about(name);
    }
    for (Map.Entry<Integer, Long> first : beginnings().entrySet()) {
      long needed = read.applyAsLong(first.getKey());
      if (needed < first.getValue()) {
        String found =
            "Kafka has deleted the offsets %d to %d of partition %d of the topic %s before the job read them."
                .formatted(needed, first.getValue() - 1, first.getKey(), name);
        String fix = "keep records for longer, and " + Refusal.START_OVER;
        throw Cause.HISTORY_LOST.refusal(found, fix).about(name);
      }
    }
  }

  /** How long the topic keeps a tombstone, as {@link Compaction} takes it. */
  public long tombstoneMillis() {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    Config config = asking(() -> settings(resource));
    if (!setting(config, "cleanup.policy").orElse("compact").contains("compact")) {
      return Compaction.FOREVER;
    }
    return setting(config, "delete.retention.ms").map(Long::valueOf).orElse(Compaction.UNTOLD);
  }

  /** The first offset from one on whose record has been removed, or else {@code to}. */
  public long firstMissing(int partition, long from, long to) {
    if (from >= to || from < beginnings().get(partition)) {
      return Math.min(from, to);
    }
    var leader = describe().partitions().get(partition).leader();
    Batches batches = new Batches(leader, partition(partition), (int) PATIENCE.toMillis());
    return asking(() -> batches.firstMissing(properties, from, to));
  }

  /** Whether Kafka has cut no partition off past a start. Compaction does not count. */
  boolean beginsBy(TopicStart start) {
    return beginnings().entrySet().stream()
        .allMatch(first -> first.getValue() <= start.of(first.getKey()));
  }

  /** The first offset that each partition still holds. */
  public synchronized Map<Integer, Long> beginnings() {
    return byNumber(asking(() -> consumer.beginningOffsets(partitions(describe()))));
  }

  /**
   * For each partition that has a record from the start on, the offset after its last. The end of a
   * partition will not do, since the markers of transactions have offsets too and are never read.
   */
  public synchronized Map<Integer, Long> ends(TopicStart start) {
    Map<Integer, Long> firsts = beginnings();
    endOffsets(firsts.keySet())
        .forEach((partition, end) -> findTail(partition, start, firsts.get(partition), end));
    return Map.copyOf(lastRecords);
  }

  /** Looks back from a partition's end for its last record, as far as the last look had come. */
  private void findTail(int partition, TopicStart start, long first, long end) {
    Gaps.Gap was = tails.get(partition);
    long seen = was == null ? start.of(partition) : was.to();
    long floor = Math.max(first, seen);
    long from = was == null || floor > seen ? floor : was.from();
    Consumer<Received> note = each -> lastRecords.merge(partition, each.offset() + 1, Math::max);
    for (long to = end, span = 1; to > floor; to -= span, span *= STEP_BACK) {
      read(partition, Math.max(floor, to - span), to, note);
      if (lastRecords.getOrDefault(partition, 0L) > floor) {
        from = lastRecords.get(partition);
        break;
      }
    }
    tails.put(partition, new Gaps.Gap(partition, from, Math.max(floor, end)));
  }

  /** Where the partitions end, markers included. */
  public Map<Integer, Long> endOffsets() {
    return endOffsets(beginnings().keySet());
  }

  private synchronized Map<Integer, Long> endOffsets(Set<Integer> partitions) {
    return byNumber(
        asking(() -> consumer.endOffsets(partitions.stream().map(this::partition).toList())));
  }

  /** What {@link #ends} last found between each partition's last record and its end. */
  public List<Gaps.Gap> tails() {
    return List.copyOf(tails.values());
  }

  /** What lies between each of these offsets and the next record, unless Kafka has deleted it. */
  public synchronized List<Gaps.Gap> gapsAt(Map<Integer, Long> offsets) {
    Map<Integer, Long> firsts = beginnings();
    List<Gaps.Gap> gaps = new ArrayList<>();
    for (Map.Entry<Integer, Long> end : endOffsets(offsets.keySet()).entrySet()) {
      int partition = end.getKey();
      long from = offsets.get(partition);
      if (firsts.get(partition) <= from) {
        long next = readWhile(partition, from, end.getValue(), any -> false);
        gaps.add(new Gaps.Gap(partition, from, next));
      }
    }
    return gaps;
  }

  public void read(int partition, long from, long to, Consumer<Received> each) {
    Predicate<Received> all =
        record -> {
          each.accept(record);
          return true;
        };
    readWhile(partition, from, to, all);
  }

  /** Returns the offset of the record that was refused, or else {@code to}. */
  private synchronized long readWhile(int number, long from, long to, Predicate<Received> each) {
    TopicPartition partition = partition(number);
    return asking(
        () -> {
          consumer.assign(List.of(partition));
          consumer.seek(partition, from);
          long movedAt = System.nanoTime();
          for (long at = from; at < to; ) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
              if (record.offset() < to && !each.test(Received.of(record))) {
                return record.offset();
              }
            }
            if (consumer.position(partition) > at) {
              at = consumer.position(partition);
              movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > PATIENCE.toNanos()) {
              throw new TimeoutException();
            }
          }
          return to;
        });
  }

  /** Tells the group how far the job has read. Flink's own last word is lost when the job stops. */
  public void commit(Map<Integer, Long> offsets) {
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
    offsets.forEach((number, offset) -> next.put(partition(number), new OffsetAndMetadata(offset)));
    asking(() -> admin.alterConsumerGroupOffsets(topic.group(), next).all().get());
  }

  /** Ends a call that another thread is waiting in. */
  @Override
  @SuppressWarnings("deprecation")
  public void close() {
    closed = true;
    admin.close(Duration.ZERO);
    consumer.wakeup();
    synchronized (this) {
      consumer.close(Duration.ZERO);
    }
  }

  /** Reading a topic takes no right to its settings, so there may be none. */
  private Config settings(ConfigResource resource) throws ExecutionException, InterruptedException {
    try {
      return admin.describeConfigs(List.of(resource)).all().get().get(resource);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof ApiException && !(e.getCause() instanceof RetriableException)) {
        return new Config(List.of());
      }
      throw e;
    }
  }

  private static Optional<String> setting(Config config, String key) {
    return Optional.ofNullable(config.get(key)).map(ConfigEntry::value);
  }

  private Map<TopicPartition, Long> startOffsets(Set<TopicPartition> partitions) {
    boolean fromFirst = Set.of("earliest", "group").contains(topic.start());
    Map<TopicPartition, Long> offsets =
        new HashMap<>(
            fromFirst ? consumer.beginningOffsets(partitions) : consumer.endOffsets(partitions));
    if (topic.start().equals("group")) {
      Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(partitions);
      offsets.replaceAll(
          (at, first) -> committed.get(at) == null ? first : committed.get(at).offset());
    } else if (topic.start().matches("\\d+")) {
      Map<TopicPartition, Long> times = new HashMap<>();
      partitions.forEach(at -> times.put(at, Long.valueOf(topic.start())));
      Map<TopicPartition, OffsetAndTimestamp> found = consumer.offsetsForTimes(times);
      offsets.replaceAll((at, end) -> found.get(at) == null ? end : found.get(at).offset());
    }
    return offsets;
  }

  private TopicDescription describe() {
    DescribeTopicsOptions soon = new DescribeTopicsOptions().timeoutMs((int) PATIENCE.toMillis());
    return asking(() -> admin.describeTopics(List.of(name), soon).allTopicNames().get().get(name));
  }

  private Set<TopicPartition> partitions(TopicDescription found) {
    return found.partitions().stream()
        .map(each -> partition(each.partition()))
        .collect(Collectors.toSet());
  }

  private TopicPartition partition(int number) {
    return new TopicPartition(name, number);
  }

  private static Map<Integer, Long> byNumber(Map<TopicPartition, Long> offsets) {
    return offsets.keySet().stream()
        .collect(Collectors.toMap(TopicPartition::partition, offsets::get));
  }

  static Refusal stopped() {
    return Cause.RUN_STATE.refusal("The job has been stopped.", "submit it again.");
  }

  private <T> T asking(Callable<T> call) {
    if (closed) {
      throw stopped();
    }
    try {
      return call.call();
    } catch (KafkaException | ExecutionException e) {
      throw refusal(e).about(name);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private Refusal refusal(Throwable failure) {
    String where = "Kafka at " + topic.servers();
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      root = cause;
      if (cause instanceof UnknownTopicOrPartitionException) {
        String found = where + " has no topic " + name + ".";
        return Cause.TABLE_MISSING.refusal(found, "check its name, or create it.");
      } else if (cause instanceof TimeoutException) {
        return Cause.UNREACHABLE.refusal(
            where + " gave no answer in " + PATIENCE.toSeconds() + " s.",
            "check the address, the broker's advertised.listeners and the property"
                + " security.protocol.");
      } else if (cause instanceof AuthenticationException
          || cause instanceof AuthorizationException) {
        return Cause.ACCESS_DENIED.refusal(
            where + " refuses the job: " + cause.getMessage(),
            "check the properties for SASL and TLS, and allow the user to describe and read the"
                + " topic.");
      }
    }
    // The parser of sasl.jaas.config quotes parts of it.
    boolean quotes =
        root instanceof IllegalArgumentException
            || root instanceof ConfigException && root.getMessage().contains("jaas");
    return new Refusal(
        root instanceof RetriableException ? Cause.UNREACHABLE : Cause.INVALID_JOB,
        "The client for %s failed: %s"
            .formatted(where, quotes ? "its sasl.jaas.config is missing or not valid." : root),
        "check the servers and the properties.");
  }
}
