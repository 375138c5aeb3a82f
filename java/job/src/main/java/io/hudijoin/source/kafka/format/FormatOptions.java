package io.hudijoin.source.kafka.format;

import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import java.time.DateTimeException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.lang3.Validate;

/**
 * A format's options, under Flink's names. One that the format never asks for is refused.
 *
 * @param asked the whole names that have been asked for so far
 */
public record FormatOptions(FromKafka topic, String prefix, Set<String> asked) {
  public FormatOptions(FromKafka topic) {
    this(topic, "", new TreeSet<>());
  }

  /** Those whose names start so, by the rest of their names. */
  FormatOptions under(String start) {
    return new FormatOptions(topic, prefix + start, asked);
  }

  /** Gives every default. */
  FormatOptions none() {
    return new FormatOptions(topic, "none.", new TreeSet<>());
  }

  Optional<String> text(String name) {
    asked.add(prefix + name);
    return Optional.ofNullable(topic.options().get(prefix + name));
  }

  /** {@code parser} throws an unchecked exception where {@code fix} applies. */
  public <T> Optional<T> parsed(String name, Function<String, T> parser, String fix) {
    try {
      return text(name).map(parser);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw wrong(name, fix);
    }
  }

  /** Times are read in both forms, whichever is named. */
  void allowTimestampFormat() {
    oneOf("timestamp-format.standard", "sql", "iso-8601");
  }

  Optional<String> oneOf(String name, String... choices) {
    Optional<String> value = text(name).map(each -> each.toLowerCase(Locale.ROOT));
    if (value.isPresent() && !List.of(choices).contains(value.get())) {
      throw wrong(name, "give one of " + String.join(", ", choices) + ".");
    }
    return value;
  }

  boolean flag(String name) {
    return oneOf(name, "true", "false").map(Boolean::valueOf).orElse(false);
  }

  /** As in Flink, a tab may be spelt with a backslash, and any character by its code. */
  Optional<Character> character(String name) {
    return parsed(name, FormatOptions::unescaped, "give one character.");
  }

  private static char unescaped(String value) {
    if (value.matches("\\\\u\\p{XDigit}{4}")) {
      return (char) Integer.parseInt(value.substring(2), 16);
    } else if (value.equals("\\t")) {
      return '\t';
    }
    Validate.isTrue(value.length() == 1);
    return value.charAt(0);
  }

  Predicate<String> pattern(String name) {
    return parsed(name, Pattern::compile, "give a name or a regular expression.")
        .map(Pattern::asMatchPredicate)
        .orElse(any -> true);
  }

  public void requireNoOthers() {
    for (String name : topic.options().keySet()) {
      if (!asked.contains(name)) {
        throw wrong(
            name,
            name.equals("ignore-parse-errors")
                ? "leave it out, and name a table for such records in rejects=."
                : "use the options of " + topic.format() + ": " + String.join(", ", asked) + ".");
      }
    }
  }

  Refusal wrong(String name, String fix) {
    String value = topic.options().get(prefix + name);
    return invalid(topic, "cannot have the option %s = '%s'.".formatted(prefix + name, value), fix);
  }

  /** Refuses the way that a topic is declared. {@code found} continues "The topic t …". */
  public static Refusal invalid(FromKafka topic, String found, String fix) {
    String name = topic.topic();
    return Cause.INVALID_JOB.refusal("The topic " + name + " " + found, fix).about(name);
  }
}
