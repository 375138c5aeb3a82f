package io.hudijoin.source.kafka;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.error.Refusal;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The settings of a topic's clients: our defaults, the author's, then what exactness rests on. */
final class ClientProperties {
  /** Where Flink's connector keeps Kafka's classes. */
  private static final String RELOCATED = "org.apache.flink.kafka.shaded.";

  private static final Map<String, String> DEFAULTS =
      Map.of(
          // Kafka's default reads the records of transactions that were aborted.
          "isolation.level", "read_committed",
          "partition.discovery.interval.ms", "5000",
          "enable.metrics.push", "false",
          // Flink keeps metrics for each partition otherwise.
          "register.consumer.metrics", "false");

  private static final Map<String, String> FIXED =
      Map.of(
          // Any other jumps over records that were deleted unread.
          "auto.offset.reset", "none",
          "enable.auto.commit", "false",
          "allow.auto.create.topics", "false",
          "key.deserializer", ByteArrayDeserializer.class.getName(),
          "value.deserializer", ByteArrayDeserializer.class.getName());

  private ClientProperties() {}

  /** {@code given} is JSON. It can hold secrets, so no message repeats a value. */
  @SuppressWarnings("unchecked")
  static Properties of(FromKafka topic, String given) {
    Properties properties = new Properties();
    properties.putAll(DEFAULTS);
    ((Map<String, String>) Json.parse(given, Map.class))
        .forEach(
            (name, value) -> {
              requireKnown(topic, name);
              properties.put(
                  name, value.replaceAll("(?<![\\w.])(?=org\\.apache\\.kafka\\.)", RELOCATED));
            });
    properties.putAll(FIXED);
    properties.put("bootstrap.servers", topic.servers());
    properties.put("commit.offsets.on.checkpoint", String.valueOf(topic.group() != null));
    if (topic.group() != null) {
      properties.put("group.id", topic.group());
    }
    return properties;
  }

  private static void requireKnown(FromKafka topic, String name) {
    boolean ours =
        FIXED.containsKey(name) || Set.of("bootstrap.servers", "group.id").contains(name);
    if (ours || !ConsumerConfig.configNames().contains(name) && !DEFAULTS.containsKey(name)) {
      throw new Refusal(
          "The topic %s has the property %s, which %s."
              .formatted(
                  topic.topic(),
                  name,
                  ours ? "hudijoin sets" : "Kafka's Java client does not know"),
          ours
              ? "leave it out. Servers, group and start are arguments of hj.Kafka."
              : "check its spelling in Kafka's list of consumer settings.");
    }
  }
}
