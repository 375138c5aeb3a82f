package io.hudijoin.error;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A foreseen fault, as data: its cause, what was found, the fix, and the tables concerned. The
 * message is shown as it is. A job that meets one is not restarted as it is: it gets another plan,
 * or ends.
 */
public final class Refusal extends RuntimeException {
  /** The fix when the saved state cannot be continued. */
  public static final String START_OVER =
      "start the job over with `submit --rebuild`, which discards its tables and its state.";

  /** The fix when all that a server feeds may have missed changes. */
  public static final String REFILL_ALL =
      "write the tables again with `submit JOB --refill`. One that also reads a topic"
          + " needs `--refill TABLE`.";

  private final Cause cause;
  private final String found;
  private final String fix;
  private final List<String> tables;

  /**
   * @param found whole sentences that say what was found and what is needed
   * @param fix what the user can do, as it reads after "Fix: "
   */
  public Refusal(Cause cause, String found, String fix) {
    this(cause, found, fix, List.of());
  }

  private Refusal(Cause cause, String found, String fix, List<String> tables) {
    super(new Finding(found, fix).toString());
    this.cause = cause;
    this.found = found;
    this.fix = fix;
    this.tables = tables;
  }

  /** The fix when some tables cannot be continued, and the others can. */
  public static String rebuild(Collection<String> tables) {
    return reload(List.of(), tables);
  }

  /** The fix when some tables have missed changes. */
  public static String refill(Collection<String> tables) {
    return reload(tables, List.of());
  }

  public static String reload(Collection<String> refill, Collection<String> rebuild) {
    String command = "`submit JOB" + flags("--refill", refill) + flags("--rebuild", rebuild) + "`.";
    if (rebuild.isEmpty()) {
      return "write again with " + command;
    }
    return (refill.isEmpty()
            ? "discard and load again with "
            : "refill some and discard others with ")
        + command;
  }

  private static String flags(String flag, Collection<String> tables) {
    return tables.stream()
        .map(table -> " " + flag + " " + (table.contains(" ") ? "'" + table + "'" : table))
        .collect(Collectors.joining());
  }

  /** The same refusal, with these tables among those concerned. */
  public Refusal about(Collection<String> more) {
    return new Refusal(
        cause, found, fix, Stream.concat(tables.stream(), more.stream()).distinct().toList());
  }

  public Refusal about(String table) {
    return about(List.of(table));
  }

  public Cause cause() {
    return cause;
  }

  public String found() {
    return found;
  }

  public String fix() {
    return fix;
  }

  /**
   * A MySQL table as {@code database.table}, a topic by its name, and a Hudi table by its name in
   * the job or else its path. Empty if the fault concerns the whole job.
   */
  public List<String> tables() {
    return tables;
  }

  /** Of something stored. {@code what} starts a sentence. */
  public static Refusal laterFormat(String what) {
    return Cause.LATER_FORMAT.refusal(
        what + " was written by a newer hudijoin.", "upgrade hudijoin.");
  }
}
