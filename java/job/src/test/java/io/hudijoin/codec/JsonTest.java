package io.hudijoin.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.row.Schema;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JsonTest {
  @Test
  void aFileOfALaterFormatIsRefusedByName(@TempDir Path folder) {
    Location file = Location.of(folder.resolve("head.json"));
    file.write("{\"sequence\":1,\"whole\":true}".getBytes(StandardCharsets.UTF_8), false);
    assertThatThrownBy(() -> Json.read(file, Commit.class))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll(file.path(), "the field whole", "newer hudijoin", "Fix: upgrade");
  }

  @Test
  void soIsALaterKindConstantOrTypeAtAnyDepth() {
    assertRefused(
        "{\"input\":{\"kind\":\"window\"}}", JobDescription.Write.class, "the kind window");
    assertRefused(
        "{\"input\":{\"kind\":\"hudi\",\"asOf\":1}}", JobDescription.Write.class, "the field asOf");
    assertRefused("{\"columns\":[{\"kind\":\"MAP\"}]}", Schema.class, "value of columns.0.kind");
    assertRefused("{\"sequence\":[1]}", Commit.class, "a value of sequence");
  }

  @Test
  void aFieldMayBeMissingAndDamageIsNotTakenForALaterFormat() {
    assertThat(Json.parse("{\"sequence\":3}", Commit.class)).isEqualTo(new Commit(3, null, 0));
    assertThatThrownBy(() -> Json.parse("{\"sequence\":3", Commit.class))
        .isInstanceOf(UncheckedIOException.class);
  }

  /** Each line of the list has a stored record's class, and the fields that were released. */
  @Test
  void everyFieldOfTheFirstFormatIsStillKnown() throws IOException, ClassNotFoundException {
    try (InputStream list = JsonTest.class.getResourceAsStream("/format-1-fields.txt")) {
      for (String line : new String(list.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
        List<String> words = List.of(line.split(" "));
        assertThat(fields(Class.forName("io.hudijoin." + words.get(0))))
            .as(words.get(0))
            .containsAll(words.subList(1, words.size()));
      }
    }
  }

  private static Set<String> fields(Class<?> type) {
    DeserializationConfig config = new ObjectMapper().getDeserializationConfig();
    BeanDescription record = config.introspect(config.constructType(type));
    Set<String> known =
        new HashSet<>(
            config
                .getAnnotationIntrospector()
                .findPropertyIgnoralByName(config, record.getClassInfo())
                .getIgnored());
    for (BeanPropertyDefinition field : record.findProperties()) {
      known.add(field.getName());
      var aliases =
          config.getAnnotationIntrospector().findPropertyAliases(field.getPrimaryMember());
      if (aliases != null) {
        aliases.forEach(alias -> known.add(alias.getSimpleName()));
      }
    }
    return known;
  }

  private static void assertRefused(String json, Class<?> type, String words) {
    assertThatThrownBy(() -> Json.parse(json, type))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll(words, "newer hudijoin");
  }
}
