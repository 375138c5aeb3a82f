package io.hudijoin.plan.types;

import static org.apache.flink.table.utils.EncodingUtils.escapeIdentifier;

import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.Latest;
import io.hudijoin.description.Union;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeMerging;

/**
 * Makes a union of the branches of a script's UNION ALL. SQL asks only for columns of like types. A
 * union needs the same key in each branch too, whether or not the script selects it.
 */
final class DeclaredUnions {
  /** {@code columns} has the union's name for each of those that {@code rows} has. */
  private record Branch(Input rows, Map<String, Column> columns, List<String> key) {}

  private final List<Branch> branches = new ArrayList<>();
  private final Set<String> names = new LinkedHashSet<>();
  private final Set<String> key = new LinkedHashSet<>();

  private DeclaredUnions() {}

  /** Each branch is a select of the same names, in which NULL has no type yet. */
  static Input conform(Union union, Function<Input, Schema> planner) {
    DeclaredUnions all = new DeclaredUnions();
    union.inputs().forEach(branch -> all.add((Select) branch, planner));
    Iterator<Branch> branches = all.branches.iterator();
    return union.over(any -> all.alike(branches.next()));
  }

  private void add(Select select, Function<Input, Schema> planner) {
    List<String> selected = select.columns().stream().map(Select.Item::name).toList();
    List<Select.Item> typed =
        select.columns().stream().filter(item -> !item.expression().equals("NULL")).toList();
    Input rows = new Select(select.input(), typed);
    Schema schema = planner.apply(rows);
    Map<String, Column> columns = new LinkedHashMap<>();
    Map<String, Integer> hidden = new HashMap<>();
    List<String> own = new ArrayList<>();
    for (Column column : schema.columns()) {
      // Keys that are not selected share a column with the like ones of the other branches.
      String sort = column.holdsExactNumbers() ? "NUMBER" : column.kind().name();
      String name =
          selected.contains(column.name())
              ? column.name()
              : "key." + sort + hidden.merge(sort, 1, Integer::sum);
      columns.put(name, column);
      if (schema.key().contains(column.name())) {
        own.add(name);
      }
    }
    names.addAll(selected);
    names.addAll(own);
    key.addAll(own);
    branches.add(new Branch(rows, columns, own));
  }

  private Input alike(Branch branch) {
    List<Select.Item> items = new ArrayList<>();
    for (String name : names) {
      Column own = branch.columns.get(name);
      LogicalType common = common(name);
      // The union itself widens exact numbers.
      boolean fits =
          own != null
              && (DeclaredTypes.same(common, own)
                  || own.logicalType().equals(common)
                  || own.holdsExactNumbers() && Column.holding(name, common).holdsExactNumbers());
      if (!fits && branch.key.contains(name)) {
        throw unlike(name);
      }
      String value = own == null ? "NULL" : escapeIdentifier(own.name());
      String cast = "CAST(" + value + " AS " + common.asSummaryString() + ")";
      items.add(new Select.Item(name, fits ? own.name() : cast));
    }
    Input rows = new Select(branch.rows, items);
    // With more columns than its own key, each group has one row.
    return branch.key.containsAll(key)
        ? rows
        : new Latest(rows, List.copyOf(key), branch.key.subList(0, 1), List.of(true), null);
  }

  private LogicalType common(String name) {
    List<Column> columns = columns(name);
    if (columns.isEmpty()) {
      throw Cause.INVALID_JOB.refusal(
          "Column " + spelt(name) + " of a UNION is NULL in every branch, and so has no type.",
          "write one as CAST(NULL AS STRING) or the like.");
    } else if (columns.stream().map(it -> it.kind() == Kind.TIME).distinct().count() > 1) {
      throw unlike(name);
    }
    return LogicalTypeMerging.findCommonType(columns.stream().map(Column::logicalType).toList())
        .filter(type -> Column.holding(name, type) != null)
        .orElseThrow(() -> unlike(name));
  }

  private List<Column> columns(String name) {
    return branches.stream().map(it -> it.columns.get(name)).filter(Objects::nonNull).toList();
  }

  private Refusal unlike(String name) {
    List<String> types = columns(name).stream().map(DeclaredTypes::spell).distinct().toList();
    return Cause.INVALID_JOB.refusal(
        "The branches of a UNION give %s as %s. Columns are matched by position."
            .formatted(spelt(name), String.join(" and ", types)),
        "check the order of each SELECT, or CAST them to one type.");
  }

  /** A script's field is named after the column, with something before a dot. */
  private static String spelt(String field) {
    return field.substring(field.indexOf('.') + 1).replaceFirst("#\\d+$", "");
  }
}
