package io.hudijoin.plan.join;

import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.Step;
import io.hudijoin.plan.Faults;
import io.hudijoin.plan.Node.Arm;
import io.hudijoin.plan.Node.Pair;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.plan.Relation;
import io.hudijoin.plan.Term;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Turns a join into an arm of a star or into a pair, or refuses it if it cannot be kept exact. */
public final class JoinPlanner {
  private final Faults faults;
  private final String id;
  private final Join join;
  private final Relation left;
  private final Relation right;
  private final Supplier<String> newName;
  private final Map<String, JoinComparison> comparisons = new TreeMap<>();
  private final List<Term> from = new ArrayList<>();
  private final List<Term> to = new ArrayList<>();

  /** {@code newName} gives a name that no column has yet. */
  public JoinPlanner(
      String table, String id, Join join, Relation left, Relation right, Supplier<String> newName) {
    faults = new Faults("A join for table " + table);
    this.id = id;
    this.join = join;
    this.left = left;
    this.right = right;
    this.newName = newName;
  }

  /** A join that {@code wasPair} stays one, since a look-up would have another key. */
  public Relation plan(boolean wasPair) {
    faults.requireColumns(left, join.on().keySet(), "left side");
    faults.requireColumns(right, join.on().values(), "right side");
    new TreeMap<>(join.on()).forEach(this::compare);
    return !wasPair && !keepsRight() && rightIsUnique() ? lookUp() : pair();
  }

  private void compare(String leftName, String rightName) {
    Column one = left.column(leftName);
    Column other = right.column(rightName);
    JoinComparison comparison =
        new JoinComparison(one.named(leftName), other.named(rightName), join.collate(), faults);
    comparisons.put(leftName, comparison);
    from.add(comparison.term(one));
    to.add(comparison.term(other));
  }

  private boolean keepsLeft() {
    return join.how().equals("left") || join.how().equals("full");
  }

  private boolean keepsRight() {
    return join.how().equals("right") || join.how().equals("full");
  }

  private boolean rightIsUnique() {
    Schema schema = right.schema();
    List<String> telling = Term.telling(to, schema);
    return telling.containsAll(schema.key())
        || schema.uniques().stream().anyMatch(telling::containsAll);
  }

  private Relation lookUp() {
    Arm arm = new Arm(right.node(id + ":right"), from, to, !keepsLeft(), join.rightTtlMillis());
    if (arm.ttlMillis() > 0 && !arm.onPrimaryKey()) {
      throw faults.of(
          "has a TTL on its right side, but does not look that up by its primary key alone.",
          "leave \"right\" out of ttl=.");
    }
    boolean repair = join.onStale().equals("repair");
    boolean armRepairs = arm.ttlMillis() > 0 && repair;
    Star before = left.base() instanceof Star star ? star : null;
    Optional<Star> wider =
        before == null ? Optional.empty() : Stars.widen(before, id, arm, armRepairs);
    Star star = wider.orElseGet(() -> Stars.of(id, left.node(id + ":left"), arm, armRepairs));
    long inherited = before == null ? 0 : before.ttlMillis();
    if (inherited > 0 && join.ttlMillis() > 0 && inherited != join.ttlMillis()) {
      throw faults.of(
          "has a TTL that differs from the one earlier in its chain.",
          "give ttl= once. It applies to the rows that drive the chain.");
    }
    boolean repairs = join.ttlMillis() > 0 && repair || inherited > 0 && before.repairs();
    long ttl = Math.max(inherited, join.ttlMillis());
    star = Stars.star(star.id(), star.driver(), star.arms(), ttl, star.repairs() || repairs);
    Map<String, String> visible = new LinkedHashMap<>(left.visible());
    take(visible);
    return new Relation(star, "", wider.isPresent() ? left.steps() : List.of(), visible);
  }

  private Relation pair() {
    boolean inherited = left.base() instanceof Star star && star.ttlMillis() > 0;
    if (join.ttlMillis() > 0 || join.rightTtlMillis() > 0 || inherited) {
      String why =
          keepsRight()
              ? "is a " + join.how() + " join"
              : "its right side is not unique on " + join.on().values();
      throw faults.of(
          "is under a TTL, but " + why + ", so its retired rows could not be repaired.",
          "leave ttl= out, or make it an inner or left join with the many side on the left.");
    }
    Column key = new Column(newName.get(), Kind.STRING, 0, 0, "binary");
    List<Pair.Side> sides =
        List.of(
            new Pair.Side(left.node(id + ":left"), from, keepsLeft()),
            new Pair.Side(right.node(id + ":right"), to, keepsRight()));
    List<Column> columns = new ArrayList<>(List.of(key));
    sides.forEach(side -> columns.addAll(side.input().schema().columns()));
    Map<String, String> visible = new LinkedHashMap<>(Map.of(Pair.KEY, key.name()));
    List<Step> steps = new ArrayList<>();
    for (String name : left.visible().keySet()) {
      if (!left.isPairKey(name)) {
        String unique = merges(name) ? merged(name, steps) : left.visible().get(name);
        faults.add(visible, name, unique, "rename it with select().");
      }
    }
    take(visible);
    return new Relation(
        new Pair(id, sides, new Schema(columns, List.of(key.name()))), "", steps, visible);
  }

  private boolean merges(String name) {
    return name.equals(join.on().get(name));
  }

  /** As with USING: the column of the side that always has a row, or else whichever is there. */
  private String merged(String name, List<Step> steps) {
    if (keepsLeft() && keepsRight()) {
      Column result = comparisons.get(name).merged(newName.get());
      steps.add(
          new Step(Expression.coalesce(left.column(name), right.column(name), result), false));
      return result.name();
    }
    return (keepsRight() ? right : left).visible().get(name);
  }

  private void take(Map<String, String> visible) {
    Map<String, String> take = join.take();
    if (take == null) {
      take = new LinkedHashMap<>();
      for (String name : right.visible().keySet()) {
        if (!join.on().containsValue(name) && !right.isPairKey(name)) {
          take.put(name, name);
        }
      }
    }
    faults.requireColumns(right, take.values(), "right side");
    String fix =
        "give the right side's columns a prefix=, or rename or leave out this one, as in"
            + " take={\"other_%s\": \"%s\"}.";
    for (Map.Entry<String, String> taken : take.entrySet()) {
      String name = Objects.toString(join.prefix(), "") + taken.getKey();
      String source = taken.getValue();
      if (!(name.equals(source) && merges(name))) {
        faults.add(visible, name, right.visible().get(source), fix.formatted(name, source));
      }
    }
  }
}
