package io.hudijoin.gateway;

import static io.hudijoin.gateway.PythonText.dict;
import static io.hudijoin.gateway.PythonText.string;
import static io.hudijoin.gateway.PythonText.strings;

import io.hudijoin.description.DatabaseSchema;
import io.hudijoin.description.DatabaseSchema.Reference;
import io.hudijoin.description.DatabaseSchema.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The Python for a wide table that is drawn from foreign keys. It has exactly one row for each row
 * of its table, with the columns of each parent and a count of each kind of child.
 */
final class StarterStream {
  /** A written table can be made from 61. */
  private static final int MOST_JOINS = 60;

  private static final int WIDTH = 100;
  private static final String INDENT = "    ";

  private final DatabaseSchema schema;
  private final Table table;
  private final Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final List<String> joins = new ArrayList<>();
  private final List<String> counts = new ArrayList<>();
  private final List<String> leftOut = new ArrayList<>();

  StarterStream(DatabaseSchema schema, Table table) {
    this.schema = schema;
    this.table = table;
    columns.addAll(table.columns());
    keysOf(table).forEach(this::lookUp);
    for (Table child : schema.tables()) {
      List<Reference> keys = keysOf(child).filter(it -> it.parent().equals(table.name())).toList();
      keys.forEach(key -> count(child, key, keys.size() > 1));
    }
  }

  /** Whole lines. */
  String assignedTo(String variable) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "# A row for each of %s, with the columns of its parents and counts of its children."
            .formatted(string(table.name())));
    lines.addAll(leftOut);
    lines.add(variable + " = (");
    lines.add(INDENT + read(table));
    lines.addAll(joins);
    if (!counts.isEmpty()) {
      Stream<String> zeros = counts.stream().map(it -> "%s=\"coalesce(`%1$s`, 0)\"".formatted(it));
      lines.add(INDENT + "# A row with no children has no group to join.");
      lines.add(call("select", Stream.concat(Stream.of(string("*")), zeros).toList()));
    }
    lines.add(")");
    return String.join("\n", lines) + "\n";
  }

  /** The name, or else the first of it with a number that is free. */
  static String firstFree(String name, Predicate<String> isFree) {
    String candidate = name;
    for (int number = 2; !isFree.test(candidate); number++) {
      candidate = name + number;
    }
    return candidate;
  }

  private void lookUp(Reference key) {
    Table parent =
        schema.tables().stream()
            .filter(it -> it.name().equals(key.parent()))
            .findAny()
            .orElse(null);
    if (!admits(parent, key.parent())) {
      return;
    }
    // InnoDB lets a foreign key refer to any index.
    if (Stream.concat(Stream.of(parent.key()), parent.uniques().stream())
        .noneMatch(key.parentColumns()::containsAll)) {
      leaveOut(parent.name(), "is not unique in " + strings(key.parentColumns()));
      return;
    }
    List<String> taken =
        parent.columns().stream().filter(it -> !key.parentColumns().contains(it)).toList();
    if (taken.isEmpty()) {
      return;
    }
    String role = key.columns().size() == 1 ? role(key.columns()) : "";
    String prefix =
        firstFree(
                role.isEmpty() ? identifier(parent.name(), "parent") : role,
                stem -> taken.stream().noneMatch(it -> columns.contains(stem + "_" + it)))
            + "_";
    taken.forEach(it -> columns.add(prefix + it));
    String on = "on=" + dict(key.columns(), key.parentColumns());
    joins.add(call("join", List.of(read(parent), on, "how=\"left\"", "prefix=" + string(prefix))));
  }

  private void count(Table child, Reference key, boolean oneOfSeveral) {
    if (!admits(child, child.name())) {
      return;
    }
    String stem = identifier(child.name(), "child");
    String name =
        firstFree(
            (oneOfSeveral ? stem + "_as_" + role(key.columns()) : stem) + "_count",
            it ->
                !columns.contains(it) && child.columns().stream().noneMatch(it::equalsIgnoreCase));
    columns.add(name);
    counts.add(name);
    String groups =
        "%s.group_by(%s).agg(%s=\"count(*)\")".formatted(read(child), strings(key.columns()), name);
    String on = "on=" + dict(key.parentColumns(), key.columns());
    joins.add(call("join", List.of(groups, on, "how=\"left\"")));
  }

  private boolean admits(Table other, String name) {
    if (other == null || other.mirror() == null) {
      leaveOut(name, "has no mirror");
      return false;
    } else if (joins.size() == MOST_JOINS) {
      leaveOut(name, "would be one join too many");
      return false;
    }
    return true;
  }

  private void leaveOut(String name, String why) {
    leftOut.add("# Left out: %s, which %s.".formatted(string(name), why));
  }

  /** MySQL takes the same foreign key twice, under two names. */
  private static Stream<Reference> keysOf(Table table) {
    Set<List<?>> seen = new HashSet<>();
    return table.foreignKeys().stream()
        .filter(key -> seen.add(List.of(key.columns(), key.parent(), key.parentColumns())));
  }

  /** What the parent is to the child: "seller" for seller_id or sellerId, and "" for id. */
  private static String role(List<String> columns) {
    return identifier(
        String.join("_", columns).replaceFirst("(?i:^id|_id)$|(?<=[a-z])I[dD]$", ""), "");
  }

  /** Fit for a column's name, and to start a keyword argument. */
  private static String identifier(String name, String otherwise) {
    String plain = StringUtils.strip(name.replaceAll("[\\W_]+", "_"), "_");
    return plain.matches("[A-Za-z].*") ? plain : otherwise;
  }

  private static String read(Table table) {
    return "job.read(" + string(table.mirror()) + ")";
  }

  private static String call(String method, List<String> arguments) {
    String start = INDENT + "." + method + "(";
    String line = start + String.join(", ", arguments) + ")";
    if (line.length() <= WIDTH) {
      return line;
    }
    StringBuilder lines = new StringBuilder(start).append('\n');
    arguments.forEach(each -> lines.append(INDENT).append(INDENT).append(each).append(",\n"));
    return lines + INDENT + ")";
  }
}
