package io.hudijoin.deployment;

import com.fasterxml.jackson.annotation.JsonValue;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What the next run does with a table.
 *
 * @param reason a sentence for the job's author, or null
 * @param cause null unless the run is refused
 * @param refillWouldDo whether a refused table could keep its rows, if the user asked for a refill
 */
public record TableAction(Action action, String reason, Cause cause, boolean refillWouldDo) {
  static TableAction refused(Cause cause, String reason) {
    return refused(cause, reason, false);
  }

  static TableAction refused(Cause cause, String reason, boolean refillWouldDo) {
    return new TableAction(Action.NEEDS_REBUILD, reason, cause, refillWouldDo);
  }

  static Map<String, TableAction> refused(Map<String, TableAction> verdicts) {
    Map<String, TableAction> refused = new LinkedHashMap<>(verdicts);
    refused.values().removeIf(verdict -> verdict.action != Action.NEEDS_REBUILD);
    return refused;
  }

  /** Refuses a run that would discard what the user has not let go. It has the first cause. */
  static void requireAllowed(Map<String, TableAction> verdicts) {
    Map<String, TableAction> refused = refused(verdicts);
    if (!refused.isEmpty()) {
      String found =
          refused.values().stream().map(TableAction::reason).collect(Collectors.joining("\n"));
      throw new Refusal(refused.values().iterator().next().cause, found, fix(refused))
          .about(refused.keySet());
    }
  }

  /** One for each table that is refused. */
  static List<Refusal> refusals(Map<String, TableAction> verdicts) {
    List<Refusal> all = new ArrayList<>();
    refused(verdicts)
        .forEach(
            (name, it) -> all.add(it.cause.refusal(it.reason, fix(Map.of(name, it))).about(name)));
    return all;
  }

  static String fix(Map<String, TableAction> refused) {
    Map<Boolean, List<String>> kept =
        refused.keySet().stream()
            .collect(Collectors.partitioningBy(name -> refused.get(name).refillWouldDo));
    return "undo the change, or " + Refusal.reload(kept.get(true), kept.get(false));
  }

  public enum Action {
    /** The job has no saved state. */
    CREATE,
    RESUME,
    /** The table is new to a job that has saved state. */
    BACKFILL,
    /** The table keeps its rows, while all of them are written again from new sources. */
    REFILL,
    /** The table keeps its rows, and reads nothing until it can be refilled. */
    PAUSE,
    /** As the user asked. */
    REBUILD,
    /** The run is refused. */
    NEEDS_REBUILD,
    /** The job no longer writes the table, whose files stay. */
    LEAVE;

    @JsonValue
    String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    TableAction because(String reason) {
      return new TableAction(this, reason, null, false);
    }

    boolean keepsRows() {
      return this == RESUME || this == REFILL || this == PAUSE;
    }
  }
}
