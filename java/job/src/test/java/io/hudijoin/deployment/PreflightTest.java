package io.hudijoin.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.error.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The problems that are found before any server is asked. */
class PreflightTest {
  private static final Finding UNSET = new Finding("PASSWORD is not set.", "export it.");
  private static final Credentials NONE = new Credentials(Map.of(), Map.of("mysql-1", UNSET));

  @TempDir Path folder;

  @Test
  void foldersComeFirstAndThenEachSecretOnce() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));
    Finding ofTopic = new Finding("TOKEN is not set.", "export it.");
    Credentials withheld = new Credentials(Map.of(), Map.of("kafka-1", ofTopic, "mysql-1", UNSET));
    assertThat(problems(file.resolve("lake"), null, withheld))
        .containsExactly(
            "The job must write under " + file + ", which is a file, not a folder.",
            UNSET.found(),
            ofTopic.found());
  }

  @Test
  void aFolderThatIsNotThereYetIsNoProblemAndIsNotMade() {
    assertThat(problems(folder.resolve("new/lake"), null, NONE)).containsExactly(UNSET.found());
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aFileOfAuthoritiesMustHoldACertificate() throws IOException {
    Credentials given = new Credentials(Map.of("mysql-1", "password"), Map.of());
    String garbled = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----";
    for (Path file :
        List.of(
            folder.resolve("absent.pem"),
            Files.writeString(folder.resolve("empty.pem"), ""),
            Files.writeString(folder.resolve("garbled.pem"), garbled))) {
      assertThat(problems(folder, file.toString(), given))
          .containsExactly(
              "tls_ca names " + file + ", which cannot be read or holds no certificate.");
    }
  }

  private static List<String> problems(Path warehouse, String tlsCa, Credentials credentials) {
    MySqlTable orders = new MySqlTable("shop", "orders", null, false, List.of(), null);
    JobDefinition definition =
        new JobDefinition(
            new Shop(warehouse).write("orders", Shop.mysql("orders")).describe("job"),
            List.of(
                new MySqlLogin(
                    "mysql-1",
                    "127.0.0.1",
                    0,
                    "cdc",
                    "verify_ca",
                    tlsCa,
                    null,
                    List.of(orders),
                    null)),
            false);
    return new Preflight(definition, credentials, Reload.NONE)
        .examine(any -> {}, any -> {}).result().problems().stream().map(Finding::found).toList();
  }
}
