package io.hudijoin.deployment;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Step;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.rows.DateMarks;
import io.hudijoin.join.flink.ZeroDateWatch;
import io.hudijoin.plan.Grouping;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Term;
import io.hudijoin.plan.UnionAll;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.source.mysql.server.MySqlReader;
import io.hudijoin.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Takes over the joins on dates whose rows come from before zero dates were marked, when they were
 * plain NULLs in tables and in state. Only MySQL can tell whether there are any, and is asked once
 * for each join. If both sides have some, matches are missing. If one has, its watch is told.
 */
final class UnmarkedZeroDates {
  private final JobDiff diff;
  private final ProgressStore store;
  private final Map<String, String> passwords;
  private final List<Runnable> posts = new ArrayList<>();

  /** A column of MySQL, and the unmarked tables whose state or files its values pass through. */
  private record Origin(Node.MySqlScan scan, String column, List<String> unmarked) {}

  /** Refuses a join that lacks rows. It changes nothing. */
  UnmarkedZeroDates(JobDiff diff, Map<String, String> passwords) {
    this.diff = diff;
    store = ProgressStore.of(new Location(diff.plan.job().state()));
    this.passwords = passwords;
    for (Plan.Table table : diff.plan.tables()) {
      for (Node.Joined join : table.nodes(Node.Joined.class)) {
        if (!diff.resumes(table.name()) || !asked(join).exists()) {
          examine(table, join);
        }
      }
    }
  }

  /** Must come after the notes of the joins that start anew have been deleted. */
  void post() {
    posts.forEach(Runnable::run);
  }

  private void examine(Plan.Table table, Node.Joined join) {
    boolean any = false;
    if (join instanceof Node.Star star) {
      for (int slot = 0; slot < star.arms().size(); slot++) {
        Node.Arm arm = star.arms().get(slot);
        any |= examine(table, join, slot, arm.from(), arm.to());
      }
    } else if (join instanceof Node.Pair pair) {
      List<Node.Pair.Side> sides = pair.sides();
      any = examine(table, join, 0, sides.get(0).on(), sides.get(1).on());
    }
    if (any) {
      posts.add(() -> Json.writeSynced(asked(join), true));
    }
  }

  /** Returns whether there was anything to ask. */
  private boolean examine(
      Plan.Table table, Node.Joined join, int slot, List<Term> from, List<Term> to) {
    boolean asked = false;
    List<String> own = passing(table, List.of());
    if (join instanceof Node.Star star && star.repairs()) {
      // Retired rows come back from the mirrors.
      for (Node.MySqlScan scan : table.nodes(Node.MySqlScan.class)) {
        own = passing(diff.plan.mirror(scan).orElse(table), own);
      }
    }
    for (int term = 0; term < from.size(); term++) {
      List<Origin> left = join.accept(new Origins(from.get(term).column(), own)).toList();
      List<Origin> right = join.accept(new Origins(to.get(term).column(), own)).toList();
      if (!left.isEmpty() && !right.isEmpty()) {
        asked |=
            Stream.of(left, right).flatMap(List::stream).anyMatch(each -> !each.unmarked.isEmpty());
        settle(table.name(), join.id(), slot, term, withZeros(left), withZeros(right));
      }
    }
    return asked;
  }

  private void settle(
      String table, String join, int slot, int term, List<Origin> left, List<Origin> right) {
    if (!left.isEmpty() && !right.isEmpty()) {
      Set<String> tables = new TreeSet<>();
      Stream.of(left, right).flatMap(List::stream).forEach(each -> tables.addAll(each.unmarked));
      Origin one = left.get(0);
      Origin other = right.get(0);
      throw Cause.HISTORY_LOST
          .refusal(
              ("Table %s joins %s.%s to %s.%s, and both hold zero dates. These match in MySQL, but"
                      + " an earlier hudijoin has stored them as plain NULLs.")
                  .formatted(table, one.scan.name(), one.column, other.scan.name(), other.column),
              Refusal.refill(tables))
          .about(tables);
    } else if (!left.isEmpty() || !right.isEmpty()) {
      ZeroDateWatch watch = new ZeroDateWatch(store, join, slot, right.isEmpty());
      posts.add(() -> watch.post(term, ZeroDate.OR_NULL));
    }
  }

  private List<Origin> withZeros(List<Origin> origins) {
    return origins.stream().filter(each -> !each.unmarked.isEmpty() && hasZeros(each)).toList();
  }

  private boolean hasZeros(Origin origin) {
    Server server = diff.plan.servers().get(origin.scan.source());
    try (MySqlReader mysql = new MySqlReader(server, passwords.get(server.id()))) {
      return mysql.hasZeroDate(origin.scan.table(), origin.column);
    }
  }

  /** The columns of MySQL from which a node's column can get a zero date. No key holds one. */
  private final class Origins implements Node.Visitor<Stream<Origin>> {
    private final String column;
    private final List<String> unmarked;

    Origins(String column, List<String> unmarked) {
      this.column = column;
      this.unmarked = unmarked;
    }

    @Override
    public Stream<Origin> scan(Node.Scan scan) {
      if (scan instanceof Node.HudiScan hudi) {
        return diff.plan.writer(hudi).stream()
            .flatMap(table -> table.input().accept(new Origins(column, passing(table, unmarked))));
      }
      return scan instanceof Node.MySqlScan mysql
              && ZeroDate.fits(scan.schema().column(column))
              && !scan.schema().key().contains(column)
          ? Stream.of(new Origin(mysql, column, unmarked))
          : Stream.empty();
    }

    @Override
    public Stream<Origin> calc(Node.Calc calc) {
      return copied(calc, calc.pickedAs(column))
          .flatMap(name -> calc.input().accept(new Origins(name, unmarked)));
    }

    @Override
    public Stream<Origin> star(Node.Star star) {
      return ofInputs(star);
    }

    @Override
    public Stream<Origin> pair(Node.Pair pair) {
      return ofInputs(pair);
    }

    /** A group's columns and its aggregates have none, and its first row has them in the others. */
    @Override
    public Stream<Origin> grouping(Grouping grouping) {
      return grouping.schema().key().contains(column) ? Stream.empty() : ofInputs(grouping);
    }

    @Override
    public Stream<Origin> union(UnionAll union) {
      return union.branches().stream()
          .filter(branch -> branch.columns().containsKey(column))
          .flatMap(it -> it.input().accept(new Origins(it.columns().get(column), unmarked)));
    }

    private Stream<Origin> ofInputs(Node.Joined join) {
      return join.inputs().stream()
          .filter(input -> input.schema().names().contains(column))
          .flatMap(input -> input.accept(this));
    }
  }

  /** The columns of its input that a column is a copy of. An expression sees no zero date. */
  private static Stream<String> copied(Node.Calc calc, String name) {
    for (Step step : calc.steps()) {
      if (step.expression().result().name().equals(name)) {
        return step.expression().merges()
            ? step.reads().stream().flatMap(read -> copied(calc, read))
            : Stream.empty();
      }
    }
    return Stream.of(name.substring(calc.prefix().length()));
  }

  private List<String> passing(Plan.Table table, List<String> unmarked) {
    String path = table.write().path();
    TableAction.Action action = diff.verdicts.get(table.name()).action();
    boolean kept = action.keepsRows() && action != TableAction.Action.REFILL;
    return kept && !DateMarks.areComplete(path) && !Replacement.isUnderWay(path)
        ? Stream.concat(unmarked.stream(), Stream.of(table.name())).toList()
        : unmarked;
  }

  private Location asked(Node.Joined join) {
    return store.file(join.id() + ":zero-dates");
  }
}
