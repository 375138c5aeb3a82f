package io.hudijoin.runtime.cluster;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.storage.Location;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Fills the references in a bundle's secrets.json from the environment. `hudijoin bundle` writes
 * it.
 */
final class Secrets {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{env:([^}]+)}");

  /** By the id of each server its password, and by that of each topic its client's properties. */
  private record Template(Map<String, String> passwords, Map<String, Map<String, String>> topics) {}

  private Secrets() {}

  /** In the form in which they come from Python. */
  static Map<String, String> reveal(String json, Map<String, String> environment) {
    Template template = Json.parse(json, Template.class);
    Map<String, String> secrets = new HashMap<>();
    template.passwords.forEach((id, text) -> secrets.put(id, fill(text, environment)));
    template.topics.forEach(
        (id, properties) -> {
          properties.replaceAll((name, text) -> fill(text, environment));
          secrets.put(id, Json.print(properties));
        });
    return secrets;
  }

  /**
   * The variables that yarn.sh has shipped to a folder. Flink sets a container's environment only
   * from its options, which it shows.
   */
  static Map<String, String> shipped(Location folder) {
    return Stream.of(folder.resolve("hudijoin-variables").readText().orElse("").split("\0"))
        .filter(entry -> entry.contains("="))
        .map(entry -> entry.split("=", 2))
        .collect(Collectors.toMap(entry -> entry[0], entry -> entry[1]));
  }

  /** A reference that is only a part of its text stands between the quotes of a JAAS line. */
  private static String fill(String text, Map<String, String> environment) {
    Function<MatchResult, String> filled =
        reference -> {
          String value = environment.get(reference.group(1));
          if (value == null) {
            throw Cause.ACCESS_DENIED.refusal(
                "The environment variable %s is not set.".formatted(reference.group(1)),
                "give it to the job manager, and start that again.");
          } else if (!reference.group().equals(text)) {
            value = value.replace("\\", "\\\\").replace("\"", "\\\"");
          }
          return Matcher.quoteReplacement(value);
        };
    return REFERENCE.matcher(text).replaceAll(filled);
  }
}
