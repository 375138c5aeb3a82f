package io.hudijoin;

import java.util.Collection;
import java.util.stream.Collectors;
import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * A fault that only the user can mend. The message says what was found, what is needed and the fix,
 * and is shown as it is. A job that meets one stops and is not restarted.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The fix when the saved state cannot be continued. */
  public static final String START_OVER =
      "start the job over with `submit --rebuild`, which discards its tables and its state.";

  private final String found;

  public Refusal(String found, String fix) {
    super(found + "\nFix: " + fix);
    this.found = found;
  }

  /** The fix when some tables cannot be continued, and the others can. */
  public static String rebuild(Collection<String> tables) {
    return tables.stream()
        .map(table -> " --rebuild " + (table.contains(" ") ? "'" + table + "'" : table))
        .collect(Collectors.joining("", "discard and load again with `submit JOB", "`."));
  }

  public String found() {
    return found;
  }
}
