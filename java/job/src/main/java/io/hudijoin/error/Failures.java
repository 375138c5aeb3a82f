package io.hudijoin.error;

import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.util.SerializedThrowable;

/** Puts a failure into few words. */
public final class Failures {
  private Failures() {}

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

  /** The refusal among its causes, unless a server is only away or turns all logins down. */
  public static Optional<Refusal> lasting(Throwable failure) {
    return find(failure, Refusal.class)
        .filter(it -> it.cause() != Cause.UNREACHABLE)
        .filter(it -> it.cause() != Cause.ACCESS_DENIED || !it.tables().isEmpty());
  }

  /** Its root cause, in a line. */
  public static String root(Throwable failure) {
    return ExceptionUtils.getRootCause(failure).toString().lines().findFirst().orElseThrow();
  }
}
