package io.hudijoin.source.kafka;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.source.kafka.format.FormatOptions;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.security.scram.ScramLoginModule;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The settings of a topic's clients: our defaults, the author's, then what exactness rests on. */
final class ClientProperties {
  private static final String KAFKAS_CLASS = "(?<![\\w.])(?=org\\.apache\\.kafka\\.)";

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

  private static final Map<String, Class<?>> LOGIN_MODULES =
      Map.of(
          "PLAIN", PlainLoginModule.class,
          "SCRAM-SHA-256", ScramLoginModule.class,
          "SCRAM-SHA-512", ScramLoginModule.class);

  private ClientProperties() {}

  /** {@code given} is JSON. It can hold secrets, so no message repeats a value. */
  @SuppressWarnings("unchecked")
  static Properties of(FromKafka topic, String given) {
    Properties properties = new Properties();
    properties.putAll(DEFAULTS);
    Map<String, String> own = Json.parse(given, Map.class);
    String user = Objects.toString(own.remove("sasl.username"), "");
    String password = Objects.toString(own.remove("sasl.password"), "");
    own.keySet().forEach(name -> requireKnown(topic, name));
    own.replaceAll((name, value) -> value.replaceAll(KAFKAS_CLASS, RELOCATED));
    properties.putAll(own);
    if (!user.isEmpty() || !password.isEmpty()) {
      properties.put(
          "sasl.jaas.config", jaas(topic, own.getOrDefault("sasl.mechanism", ""), user, password));
    }
    properties.putAll(FIXED);
    properties.put("bootstrap.servers", topic.servers());
    properties.put("commit.offsets.on.checkpoint", String.valueOf(topic.group() != null));
    if (topic.group() != null) {
      properties.put("group.id", topic.group());
    }
    return properties;
  }

  private static String jaas(FromKafka topic, String mechanism, String user, String password) {
    if (!LOGIN_MODULES.containsKey(mechanism) || user.isEmpty() || password.isEmpty()) {
      throw FormatOptions.invalid(
          topic,
          "has a part of a SASL login.",
          "give sasl.username, sasl.password and a sasl.mechanism of PLAIN, SCRAM-SHA-256,"
              + " SCRAM-SHA-512, or else sasl.jaas.config.");
    }
    return "%s required username=\"%s\" password=\"%s\";"
        .formatted(LOGIN_MODULES.get(mechanism).getName(), escaped(user), escaped(password));
  }

  private static String escaped(String text) {
    return text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
  }

  private static void requireKnown(FromKafka topic, String name) {
    if (FIXED.containsKey(name) || Set.of("bootstrap.servers", "group.id").contains(name)) {
      String found = "has the property " + name + ", which hudijoin sets.";
      String fix = "leave it out. Servers, group and start are arguments of hj.Kafka.";
      throw FormatOptions.invalid(topic, found, fix);
    } else if (!ConsumerConfig.configNames().contains(name) && !DEFAULTS.containsKey(name)) {
      String found = "has the property " + name + ", which Kafka's Java client does not know.";
      String fix = "check its spelling in Kafka's list of consumer settings.";
      throw FormatOptions.invalid(topic, found, fix);
    }
  }
}
