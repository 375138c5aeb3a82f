package io.hudijoin.deployment.text;

import io.hudijoin.deployment.PlanSummary;
import io.hudijoin.deployment.TableAction.Action;
import io.hudijoin.description.Group;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.description.Latest;
import io.hudijoin.description.Union;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.time.DurationFormatUtils;

/** Puts a plan into words, for the job's author. */
public final class PlanText {
  private static final Map<Action, String> GRAVEST_FIRST = new LinkedHashMap<>();

  static {
    GRAVEST_FIRST.put(Action.NEEDS_REBUILD, "MUST BE LOADED AGAIN");
    GRAVEST_FIRST.put(Action.REBUILD, "is discarded and loaded again");
    GRAVEST_FIRST.put(Action.PAUSE, "stays paused, with the rows that it has");
    GRAVEST_FIRST.put(Action.REFILL, "keeps its rows, while all of them are written again");
    GRAVEST_FIRST.put(Action.LEAVE, "is no longer written. Its files stay, and its state goes");
    GRAVEST_FIRST.put(Action.BACKFILL, "is new, and is backfilled");
    GRAVEST_FIRST.put(Action.CREATE, "is created and loaded");
    GRAVEST_FIRST.put(Action.RESUME, "resumes");
  }

  private final Function<Input, List<String>> names;
  private final List<String> lines = new ArrayList<>();

  private PlanText(Function<Input, List<String>> names) {
    this.names = names;
  }

  /** A sentence for each table that does not simply resume, and a last one for those that do. */
  public static List<String> changes(Collection<PlanSummary.Table> tables) {
    List<String> changes = new ArrayList<>();
    GRAVEST_FIRST.forEach(
        (action, words) ->
            tables.stream()
                .filter(it -> it.action() == action)
                .filter(it -> action != Action.RESUME || it.reason() != null)
                .map(it -> it.name() + " " + words + ". " + Objects.toString(it.reason(), ""))
                .forEach(sentence -> changes.add(sentence.strip())));
    int others = tables.size() - changes.size();
    if (changes.isEmpty()) {
      changes.add("Nothing changes. Every table resumes.");
    } else if (others > 0) {
      changes.add(others == 1 ? "The other table resumes." : "The other " + others + " resume.");
    }
    return changes;
  }

  /**
   * What a table is made by, each step after those that feed it.
   *
   * @param names gives those of the tables that a stream is made from
   */
  public static List<String> steps(Write write, Function<Input, List<String>> names) {
    PlanText text = new PlanText(names);
    write.input().walk().forEach(text::step);
    if (write.input().walk().anyMatch(Join.class::isInstance) && !write.input().retires()) {
      text.add("ttl", "none: every input row stays in state");
    }
    if (write.softDelete() != null) {
      text.add("deletes", "keep their rows, with true in " + write.softDelete());
    }
    return text.lines;
  }

  private void step(Input input) {
    if (input instanceof Join join) {
      String on = pairs(join.on(), Function.identity(), " and ");
      add(
          "join",
          side(join.left()) + " " + join.how() + " join " + side(join.right()) + " on " + on);
      ttls(join);
    } else if (input instanceof Group group) {
      String columns =
          group.columns().stream()
              .map(column -> column.name() + " = " + column.expression())
              .collect(Collectors.joining(", "));
      String by = side(group.input()) + " by " + String.join(", ", group.by());
      add("group", columns.isEmpty() ? by : by + ": " + columns);
    } else if (input instanceof Latest latest) {
      String order =
          IntStream.range(0, latest.orderBy().size())
              .mapToObj(i -> latest.orderBy().get(i) + (latest.descending().get(i) ? " DESC" : ""))
              .collect(Collectors.joining(", "));
      String by = String.join(", ", latest.by());
      add("latest", side(latest.input()) + " for each " + by + ": the first by " + order);
    } else if (input instanceof Union union) {
      add("union", pairs(union.branches(), this::side, ", ") + ", told apart by " + union.column());
    }
  }

  private void ttls(Join join) {
    ttl(join.left(), join.ttlMillis());
    ttl(join.right(), join.rightTtlMillis());
    if (join.ttlMillis() + join.rightTtlMillis() > 0) {
      String then =
          join.onStale().equals("repair") ? "repaired from the mirror" : "STAYS OUT OF DATE";
      add("", "Wide rows stay. One that a change cannot reach is counted as stale, and " + then);
    }
  }

  private void ttl(Input input, long millis) {
    if (millis > 0) {
      String span =
          millis % 1000 == 0
              ? DurationFormatUtils.formatDurationWords(millis, true, true)
              : millis + " ms";
      add("ttl", "a row of " + side(input) + " leaves the state when idle for " + span);
    }
  }

  private String side(Input input) {
    List<String> tables = names.apply(input);
    return tables.size() == 1 ? tables.get(0) : "(" + String.join(", ", tables) + ")";
  }

  private static <T> String pairs(Map<String, T> pairs, Function<T, String> text, String between) {
    return pairs.entrySet().stream()
        .map(pair -> pair.getKey() + " = " + text.apply(pair.getValue()))
        .collect(Collectors.joining(between));
  }

  private void add(String label, String text) {
    lines.add("%-8s %s".formatted(label, text));
  }
}
