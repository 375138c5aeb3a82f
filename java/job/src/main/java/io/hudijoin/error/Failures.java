package io.hudijoin.error;

import java.util.Optional;
import org.apache.flink.util.SerializedThrowable;

/** Puts a failure into few words. */
public final class Failures {
  private Failures() {}

  /** The message of the refusal behind it, if it was foreseen. */
  public static Optional<String> refusal(Throwable failure) {
    return find(failure, Refusal.class).map(Refusal::getMessage);
  }

  /** Among its causes, serialized ones too. Flink's own search fails at a plain Exception. */
  public static <T extends Throwable> Optional<T> find(Throwable failure, Class<T> type) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      cause = SerializedThrowable.get(cause, Failures.class.getClassLoader());
      if (type.isInstance(cause)) {
        return Optional.of(type.cast(cause));
      }
    }
    return Optional.empty();
  }

  /** A stop has been given up. */
  public static Refusal unstopped(long millis, String stillPart) {
    return new Refusal(
        "The job did not stop within %d s, since %s does not move."
            .formatted(millis / 1000, stillPart),
        "check the storage and the log. Once its process has ended, submit the job again; it"
            + " resumes from its last checkpoint.");
  }

  /** Its root cause, in a line. */
  public static String root(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return root.toString().lines().findFirst().orElseThrow();
  }
}
