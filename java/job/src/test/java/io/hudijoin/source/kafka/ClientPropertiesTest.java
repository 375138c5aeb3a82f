package io.hudijoin.source.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.Shop;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.error.Refusal;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.kafka.shaded.org.apache.kafka.common.security.scram.ScramLoginModule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientPropertiesTest {
  private static final FromKafka TOPIC = Shop.topic("id INT", null, null);

  @Test
  void aLoginBecomesAJaasLineInWhichThePasswordStaysText() {
    String password = "a\" b=\"\\\n";
    Map<String, String> given =
        Map.of("sasl.mechanism", "SCRAM-SHA-512", "sasl.username", "me", "sasl.password", password);
    Properties properties = ClientProperties.of(TOPIC, Json.print(given));
    assertThat(properties).doesNotContainKeys("sasl.username", "sasl.password");
    assertThat(properties.getProperty("sasl.jaas.config"))
        .isEqualTo(
            ScramLoginModule.class.getName()
                + " required username=\"me\" password=\"a\\\" b=\\\"\\\\\\n\";");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"auto.offset.reset": "s3cret"}                        | which hudijoin sets
          {"fetch.max.byte": "s3cret"}                           | does not know
          {"sasl.mechanism": "PLAIN", "sasl.password": "s3cret"} | a part of a SASL login
          {"sasl.username": "me", "sasl.password": "s3cret"}     | a part of a SASL login
          """)
  void aRefusalRepeatsNoValue(String given, String words) {
    assertThatThrownBy(() -> ClientProperties.of(TOPIC, given))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining("s3cret");
  }
}
