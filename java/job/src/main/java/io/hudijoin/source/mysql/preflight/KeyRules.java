package io.hudijoin.source.mysql.preflight;

import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.SourceTable;
import io.hudijoin.description.SourceTable.Substitute;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.plan.types.MySqlTypes;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses the columns that tell the rows of a table without a primary key apart. */
final class KeyRules {
  /** It rests on no index's name or age, so that a replica or a restored dump gives the same. */
  private static final Comparator<List<String>> PREFERRED =
      Comparator.<List<String>>comparingInt(List::size)
          .thenComparing(Object::toString, String.CASE_INSENSITIVE_ORDER);

  private KeyRules() {}

  /** {@code declared} are the keys that the job's author has given for it, if any. */
  static SourceTable keyed(SourceTable table, List<String> notNull, List<List<String>> declared) {
    List<List<String>> indexes =
        table.uniques().stream().filter(notNull::containsAll).sorted(PREFERRED).toList();
    if (declared.isEmpty()) {
      if (indexes.isEmpty()) {
        throw keyless(table);
      }
      return table.keyedBy(indexes.get(0), new Substitute(false, indexes));
    }
    List<String> key =
        declared.get(0).stream().map(name -> column(table, name)).distinct().toList();
    for (List<String> other : declared) {
      if (!isSame(other, key)) {
        String found = "The job declares two keys for %s: %s and %s.";
        throw Cause.INVALID_JOB
            .refusal(found.formatted(name(table), key, other), "declare one of them.")
            .about(name(table).toString());
      }
    }
    return indexes.stream()
        .filter(index -> isSame(index, key))
        .findFirst()
        .map(index -> table.keyedBy(index, new Substitute(false, List.of(index))))
        .orElseGet(() -> table.keyedBy(key, new Substitute(true, List.of())));
  }

  /** In any order and letter case. */
  static boolean isSame(List<String> one, List<String> other) {
    return folded(one).equals(folded(other));
  }

  private static Set<String> folded(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
  }

  private static String column(SourceTable table, String name) {
    String found =
        "The key that is declared for %s has the column %s, ".formatted(name(table), name);
    SourceColumn column =
        table.columns().stream()
            .filter(each -> each.name().equalsIgnoreCase(name))
            .findAny()
            .orElseThrow(
                () ->
                    Cause.COLUMN_MISSING
                        .refusal(
                            found + "which the table lacks.",
                            "name some of " + String.join(", ", table.names()) + ".")
                        .about(name(table).toString()));
    if (column.dataType().equals("json") || MySqlTypes.SPATIAL.contains(column.dataType())) {
      throw Cause.INVALID_JOB
          .refusal(
              found + "whose type " + column.dataType() + " has no order.", "name other columns.")
          .about(name(table).toString());
    }
    return column.name();
  }

  private static Refusal keyless(SourceTable table) {
    String columns =
        table.uniques().isEmpty()
            ? "..."
            : table.uniques().get(0).stream().map(Tokens::quote).collect(Collectors.joining(", "));
    return Cause.SOURCE_SETTING
        .refusal(
            name(table)
                + " has no primary key and no unique index on NOT NULL columns, so nothing tells"
                + " which row has changed.",
            "run ALTER TABLE %s ADD PRIMARY KEY (%s). If some columns are unique and never NULL all the same, name them in table(key=) or mirror(keys=)."
                .formatted(name(table).quoted(), columns))
        .about(name(table).toString());
  }

  private static TableName name(SourceTable table) {
    return new TableName(table.database(), table.name());
  }
}
