package io.hudijoin.plan.join;

import io.hudijoin.description.Union;
import io.hudijoin.error.Cause;
import io.hudijoin.plan.Faults;
import io.hudijoin.plan.Relation;
import io.hudijoin.plan.UnionAll;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import io.hudijoin.row.collation.Collation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.shaded.guava31.com.google.common.collect.Sets;

/** Matches the columns of a union's branches by their names. */
public record UnionPlanner(Faults faults, String id, Union union, List<Relation> branches) {
  /** {@code newName} gives a name that no column has yet. */
  public Relation plan(Supplier<String> newName) {
    List<String> names = List.copyOf(union.branches().keySet());
    Relation first = branches.get(0);
    for (int i = 1; i < branches.size(); i++) {
      String which = "has the branches %s and %s, ".formatted(names.get(0), names.get(i));
      requireAlike(first, branches.get(i), which);
    }

    Column branch = Column.of(newName.get(), Kind.STRING).collated("binary");
    List<Column> columns = new ArrayList<>(List.of(branch));
    Map<String, String> visible = new LinkedHashMap<>(Map.of(union.column(), branch.name()));
    List<String> key = key(first);
    for (String name : first.visible().keySet()) {
      Column common =
          branches.stream()
              .map(each -> each.column(name).named(name))
              .reduce((one, other) -> common(one, other, key.contains(name)))
              .orElseThrow();
      columns.add(common.named(newName.get()));
      faults.add(
          visible,
          name,
          columns.get(columns.size() - 1).name(),
          "rename the branches' with select().");
    }

    List<UnionAll.Branch> planned = new ArrayList<>();
    for (Relation each : branches) {
      Map<String, String> own = new LinkedHashMap<>();
      first
          .visible()
          .keySet()
          .forEach(name -> own.put(visible.get(name), each.visible().get(name)));
      planned.add(
          new UnionAll.Branch(
              names.get(planned.size()), each.node(id + ":rows-" + planned.size()), own));
    }
    List<String> whole =
        Stream.concat(Stream.of(union.column()), key.stream()).map(visible::get).toList();
    return new Relation(
        new UnionAll(id, planned, new Schema(columns, whole)), "", List.of(), visible);
  }

  private void requireAlike(Relation one, Relation other, String which) {
    Set<String> lone =
        new TreeSet<>(Sets.symmetricDifference(one.visible().keySet(), other.visible().keySet()));
    if (!lone.isEmpty()) {
      throw Cause.COLUMN_MISSING.refusal(
          faults.subject() + " " + which + "of which only one has " + String.join(", ", lone) + ".",
          "give both the same columns, with select() or drop().");
    } else if (!Set.copyOf(key(one)).equals(Set.copyOf(key(other)))) {
      throw faults.of(
          which + "whose keys are %s and %s.".formatted(key(one), key(other)),
          "give the keys the same names with select().");
    }
  }

  private static List<String> key(Relation branch) {
    return branch.schema().key().stream().map(branch::nameOf).toList();
  }

  /** Under another collation than its own, a key could hold a value twice. */
  private Column common(Column one, Column other, boolean inKey) {
    Column common = null;
    if (one.kind() == other.kind() && one.kind() != Kind.DECIMAL) {
      boolean alike =
          Objects.equals(one.element(), other.element())
              && Objects.equals(one.content(), other.content());
      common = alike ? one.collated(collation(one.collation(), other.collation(), inKey)) : null;
    } else if (one.holdsExactNumbers() && other.holdsExactNumbers()) {
      common =
          one.kind() == Kind.DECIMAL || other.kind() == Kind.DECIMAL
              ? JoinComparison.decimalFor(one, other).orElse(null)
              : Column.of(one.name(), Kind.BIGINT);
    }
    if (common == null) {
      throw faults.of(
          "has %s in one branch and %s in another.".formatted(one, other),
          "CAST one of them in select().");
    }
    return common.nullable(one.nullable() || other.nullable());
  }

  private static String collation(String one, String other, boolean inKey) {
    if (Objects.equals(one, other)) {
      return one;
    } else if (one == null || other == null) {
      return inKey ? null : Objects.requireNonNullElse(one, other);
    }
    return inKey ? null : Collation.between(one, other).orElse(null);
  }
}
