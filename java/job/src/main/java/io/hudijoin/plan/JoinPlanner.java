package io.hudijoin.plan;

import io.hudijoin.Refusal;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.plan.Node.Arm;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.row.Collation;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns a join into an arm of a star, or refuses it if its result cannot be kept exact. */
final class JoinPlanner {
  private static final Set<Kind> EXACT_NUMBERS = Set.of(Kind.INT, Kind.BIGINT, Kind.DECIMAL);

  private final String table;
  private final Join join;
  private final Node left;
  private final Node right;

  JoinPlanner(String table, Join join, Node left, Node right) {
    this.table = table;
    this.join = join;
    this.left = left;
    this.right = right;
  }

  /** Widens the left side's star if the join columns are its driver's, so that row is kept once. */
  Star plan(String id) {
    requireColumns(left.schema(), join.on().keySet(), "left");
    requireColumns(right.schema(), join.on().values(), "right");
    join.on()
        .forEach(
            (from, to) -> requireComparable(left.schema().column(from), right.schema().column(to)));
    requireUniqueRight();
    Map<String, String> take = take();
    Schema schema = result(take);
    long ttl = ttl();
    if (left instanceof Star star
        && star.driver().schema().names().containsAll(join.on().keySet())) {
      List<Arm> arms = new ArrayList<>(star.arms());
      arms.add(arm(take));
      return new Star(star.id(), star.driver(), arms, ttl, schema);
    }
    return new Star(id, left, List.of(arm(take)), ttl, schema);
  }

  private Arm arm(Map<String, String> take) {
    List<String> key = left.schema().key();
    // Text that is equal to other text cannot stand for one row, so such keys go through a link.
    boolean shared =
        join.on().keySet().equals(Set.copyOf(key))
            && key.stream().map(left.schema()::column).allMatch(JoinPlanner::equalOnlyToItself);
    List<String> from = shared ? key : join.on().keySet().stream().sorted().toList();
    return new Arm(
        right,
        from,
        from.stream().map(join.on()::get).toList(),
        join.how().equals("inner"),
        shared,
        List.copyOf(take.values()));
  }

  private static boolean equalOnlyToItself(Column column) {
    return column.kind() != Kind.STRING
        || Collation.named(column.collation()).orElseThrow() == Collation.EXACT;
  }

  private long ttl() {
    long before = left instanceof Star star ? star.ttlMillis() : 0;
    if (before > 0 && join.ttlMillis() > 0 && before != join.ttlMillis()) {
      throw refusal(
          "has a TTL that differs from the one earlier in its chain.",
          "give ttl= once. It applies to the rows that drive the chain.");
    }
    return Math.max(before, join.ttlMillis());
  }

  private Map<String, String> take() {
    if (join.take() != null) {
      requireColumns(right.schema(), join.take().values(), "right");
      return join.take();
    }
    Map<String, String> take = new LinkedHashMap<>();
    right.schema().names().stream()
        .filter(name -> !join.on().containsValue(name))
        .forEach(name -> take.put(name, name));
    return take;
  }

  private Schema result(Map<String, String> take) {
    List<Column> columns = new ArrayList<>(left.schema().columns());
    take.forEach(
        (name, source) -> {
          // Spark, like MySQL, reads column names without regard to case.
          if (columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(name))) {
            throw refusal(
                "would have two columns named " + name + ".",
                "rename or leave out the right side's, as in take={\"other_%s\": \"%s\"}."
                    .formatted(name, source));
          }
          columns.add(right.schema().column(source).named(name));
        });
    return new Schema(columns, left.schema().key());
  }

  private void requireColumns(Schema schema, Collection<String> names, String side) {
    for (String name : names) {
      if (!schema.names().contains(name)) {
        throw refusal(
            "names the column " + name + ", which its " + side + " side does not have.",
            "use one of " + String.join(", ", schema.names()) + ".");
      }
    }
  }

  private void requireUniqueRight() {
    List<String> key = right.schema().key();
    if (join.on().size() != key.size() || !join.on().values().containsAll(key)) {
      throw refusal(
          "looks up the right side by %s, but its primary key is %s."
              .formatted(join.on().values(), key),
          "join on exactly the right side's primary key. For one-to-many, put the many side on the"
              + " left.");
    }
  }

  private void requireComparable(Column from, Column to) {
    String pair = "compares " + from + " with " + to;
    if (EXACT_NUMBERS.contains(from.kind()) && EXACT_NUMBERS.contains(to.kind())) {
      return;
    }
    if (from.kind() != to.kind() || from.kind() == Kind.FLOAT || from.kind() == Kind.DOUBLE) {
      throw refusal(
          pair + ", which cannot be done exactly as MySQL does it.",
          "join columns of the same type, and not floating point ones. Integers and decimals mix.");
    }
    if (from.kind() == Kind.STRING
        && (Collation.named(from.collation()).isEmpty()
            || !Collation.named(from.collation()).equals(Collation.named(to.collation())))) {
      throw refusal(
          pair + ". hudijoin matches MySQL's text equality only under a binary collation.",
          "give both columns the same one, such as utf8mb4_bin.");
    }
  }

  private Refusal refusal(String found, String fix) {
    return new Refusal("A join for table " + table + " " + found, fix);
  }
}
