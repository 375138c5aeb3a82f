package io.hudijoin.plan;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Expression;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.plan.types.Declared;
import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Plans one table. One that is deployed keeps its {@link Choices} while they fit its sources, and
 * takes each new column that it can. Where they do not fit, it is planned as a new table would be.
 *
 * @param reloads whether it can be loaded again with no row lost
 * @param scans that of each table and topic in the write's input, from left to right
 */
record TablePlanner(
    Write described,
    Precedent precedent,
    boolean reloads,
    Map<Input, Node.Scan> scans,
    Expression.Compiler compiler) {
  private static final int MOST_COLUMNS = 2_000;
  private static final Pattern STORABLE_NAME =
      Pattern.compile("(?!_hoodie_)[A-Za-z_][A-Za-z0-9_]*");

  /** A plan, and what its author should hear if it is the one that is taken. */
  private record Draft(Plan.Table table, List<String> notices) {}

  Plan.Table plan(Collection<String> notices) {
    Draft draft;
    try {
      draft = draft(precedent.choices());
    } catch (Refusal unfit) {
      if (precedent.choices() == null) {
        throw unfit;
      }
      draft = draft(null);
    }
    if (precedent.mode() != Precedent.Mode.AS_DEPLOYED) {
      draft = withNewColumns(reloads ? withLookUps(draft) : draft, notices);
    }
    notices.addAll(draft.notices);
    return draft.table;
  }

  /** A pair whose join columns have become unique is a look-up, unless the query needs its key. */
  private Draft withLookUps(Draft before) {
    Choices kept = before.table.choices();
    try {
      return kept.pairs().isEmpty()
          ? before
          : draft(new Choices(kept.columns(), Set.of(), kept.uncast()));
    } catch (Refusal needsThePair) {
      return before;
    }
  }

  /** From left to right, so that of two new columns with one name the left one is taken. */
  private Draft withNewColumns(Draft before, Collection<String> notices) {
    Draft draft = before;
    for (Node.Scan scan : scans.values()) {
      List<Column> unseen = SourceView.of(scan, draft.table.choices()).unseen();
      try {
        draft = unseen.isEmpty() ? draft : seeing(draft, scan, unseen);
      } catch (Refusal notAll) {
        for (Column column : unseen) {
          try {
            draft = seeing(draft, scan, List.of(column));
          } catch (Refusal refusal) {
            notices.add(
                "Table %s leaves out the new column %s of %s. %s"
                    .formatted(described.name(), column.name(), scan.name(), refusal.found()));
          }
        }
      }
    }
    return draft;
  }

  private Draft seeing(Draft before, Node.Scan scan, List<Column> more) {
    Choices choices = before.table.choices();
    Map<String, List<Column>> columns = new TreeMap<>(choices.columns());
    String id = scan.tableId().orElseThrow();
    columns.merge(id, more, (old, added) -> Stream.concat(old.stream(), added.stream()).toList());
    Draft draft = draft(new Choices(columns, choices.pairs(), choices.uncast()));
    if (!reloads && !draft.table.input().schema().storesAs(before.table.input().schema())) {
      throw Cause.DEFINITION_CHANGED.refusal(
          "To gain it the table must read its topic again, which has no mirror.",
          Refusal.refill(List.of(described.name())));
    }
    return draft;
  }

  /** {@code kept} is null to choose anew. */
  private Draft draft(Choices kept) {
    List<String> notices = new ArrayList<>();
    Declared declared = new Declared(described, kept, notices);
    Input conformed = declared.conform(scans::get, compiler);
    StreamPlanner stream = new StreamPlanner(described.name(), scans::get, kept, compiler);
    Node input = stream.plan(conformed);
    requireStorable(described, input.schema());
    Map<String, List<Column>> columns = new TreeMap<>();
    for (Node.Scan scan : scans.values()) {
      scan.tableId().ifPresent(id -> columns.put(id, SourceView.of(scan, kept).seen()));
    }
    Choices choices = new Choices(columns, stream.pairs(), declared.uncast());
    Map<?, ?> seen = Json.parse(Json.print(asSeen(conformed, choices)), Map.class);
    Write write = Json.with(described, "input", seen);
    return new Draft(new Plan.Table(write, precedent.generation(), input, choices), notices);
  }

  private Input asSeen(Input input, Choices choices) {
    if (!input.inputs().isEmpty()) {
      return input.over(each -> asSeen(each, choices));
    }
    Node.Scan scan = scans.get(input);
    return SourceView.of(scan, choices).described(scan.origin());
  }

  private static void requireStorable(Write write, Schema schema) {
    Faults faults = new Faults("Table " + write.name());
    if (schema.columns().size() > MOST_COLUMNS) {
      throw faults.of(
          "would have %,d columns, and the limit is %,d."
              .formatted(schema.columns().size(), MOST_COLUMNS),
          "keep fewer, with select() or a join's take=.");
    }
    for (String name : schema.names()) {
      if (!STORABLE_NAME.matcher(name).matches()) {
        throw faults.of(
            "would have a column named '%s'. Hudi's readers need ASCII letters, digits and underscores, not starting with a digit or _hoodie_."
                .formatted(name),
            "rename it, as in select(\"id\", new_name=\"%s\").".formatted(name));
      }
    }
    String mark = write.softDelete();
    if (mark != null && !STORABLE_NAME.matcher(mark).matches()) {
      throw faults.of(
          "has soft_delete='%s'. Hudi's readers need ASCII letters, digits and underscores, not starting with a digit or _hoodie_."
              .formatted(mark),
          "choose a name such as \"deleted\".");
    } else if (schema.names().stream().anyMatch(name -> name.equalsIgnoreCase(mark))) {
      throw faults.of(
          "has soft_delete='%s', which adds a column, but it has one of that name.".formatted(mark),
          "choose another name, or leave that column out with drop().");
    }
    for (String name : write.partitionBy()) {
      if (!schema.names().contains(name)) {
        throw faults.of(
            "is to be partitioned by " + name + ", which is none of its columns.",
            "name one of " + String.join(", ", schema.names()) + ".");
      } else if (!Partitions.KINDS.contains(schema.column(name).kind())) {
        throw faults.of(
            "is to be partitioned by %s. A partition's value is text, a whole number, a date or a boolean."
                .formatted(schema.column(name)),
            "add such a column, as in select(\"*\", day=\"CAST(%s AS DATE)\").".formatted(name));
      }
    }
    if (write.key() != null && !Set.copyOf(write.key()).equals(Set.copyOf(schema.key()))) {
      throw faults.of(
          "asks for the key %s, but its rows are identified by %s."
              .formatted(write.key(), schema.key()),
          "leave key= out. The key is derived from the inputs.");
    }
  }
}
