package io.hudijoin.runtime.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.codec.Json;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SecretsTest {
  private static final String TEMPLATE =
      """
      {"passwords": {"mysql-1": "${env:A}", "mysql-2": ""},
       "topics": {"kafka-1": {"sasl.jaas.config": "M required password=\\"${env:A}\\";"}}}
      """;

  @Test
  void aSecretStaysText() {
    Map<String, String> secrets = Secrets.reveal(TEMPLATE, Map.of("A", "$1\\\"${env:B}"));
    assertThat(secrets).containsEntry("mysql-1", "$1\\\"${env:B}").containsEntry("mysql-2", "");
    assertThat(Json.parse(secrets.get("kafka-1"), Map.class).get("sasl.jaas.config"))
        .isEqualTo("M required password=\"$1\\\\\\\"${env:B}\";");
  }

  @Test
  void aMissingVariableIsNamed() {
    assertThatThrownBy(() -> Secrets.reveal(TEMPLATE, Map.of()))
        .hasMessageContaining("variable A is not set");
  }
}
