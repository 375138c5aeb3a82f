package io.hudijoin.run;

import io.hudijoin.Refusal;
import java.util.Optional;
import org.apache.flink.util.ExceptionUtils;

/** Puts a failure into few words. */
final class Failures {
  private Failures() {}

  /** The message of the refusal behind it, if it was foreseen. */
  static Optional<String> refusal(Throwable failure) {
    return ExceptionUtils.findSerializedThrowable(
            failure, Refusal.class, Failures.class.getClassLoader())
        .map(Refusal::getMessage);
  }

  /** Its root cause, in a line. */
  static String root(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return root.toString().lines().findFirst().orElseThrow();
  }
}
