package io.hudijoin.error;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.List;

/**
 * What has gone wrong, in the form in which it is stored and shown to the user.
 *
 * @param message what was found, then the fix
 * @param cause that of the {@link Refusal} behind it, or null if it was not foreseen
 * @param tables those that the refusal is about
 */
public record Failure(String message, Cause cause, List<String> tables) {
  public static Failure of(Refusal refusal) {
    return new Failure(refusal.getMessage(), refusal.cause(), List.copyOf(refusal.tables()));
  }

  /** A refusal's own words, or else the root cause and the log in which its trace is. */
  public static Failure of(Throwable thrown, String log) {
    return Failures.find(thrown, Refusal.class)
        .map(Failure::of)
        .orElseGet(() -> unforeseen(Failures.root(thrown) + "\nThe trace is in " + log + "."));
  }

  /** A status before format 3 has only the message. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Failure unforeseen(String message) {
    return new Failure(message, null, List.of());
  }

  /** The message without its fix. */
  public String found() {
    return message.split("\nFix: ")[0];
  }

  public String fix() {
    return message.substring(found().length()).replaceFirst("\nFix: ", "");
  }

  /** With words in front that say what it has led to. */
  public Failure after(String words) {
    return new Failure(words + message, cause, tables);
  }
}
