package io.hudijoin.mysql;

import io.hudijoin.description.JobDescription.Shards;
import io.hudijoin.mysql.CapturedTable.LookUp;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Term;
import io.hudijoin.row.Collation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the columns that a job uses. The others are not read, so they may change or go. */
public final class Usage {
  private Usage() {}

  /** The job's tables that are made from a MySQL table, without a Hudi table in between. */
  static List<String> readers(MySqlScan scan, Plan plan) {
    return plan.tables().stream()
        .filter(
            table ->
                table.nodes(MySqlScan.class).stream()
                    .anyMatch(
                        other ->
                            other.serverUuid().equals(scan.serverUuid())
                                && other.name().equals(scan.name())))
        .map(Plan.Table::name)
        .toList();
  }

  /** Those that rest on a unique index of a MySQL table, also through tables of the job. */
  static List<LookUp> lookUps(MySqlScan scan, Plan plan) {
    List<LookUp> lookUps = new ArrayList<>();
    for (Plan.Table table : plan.tables()) {
      for (Node.Star star : table.nodes(Node.Star.class)) {
        for (Node.Arm arm : star.arms()) {
          List<String> telling =
              arm.to().stream()
                  .filter(term -> tellsApart(term, arm.input()))
                  .map(Term::column)
                  .toList();
          List<String> columns = traced(arm.input(), telling, scan, plan);
          if (!columns.containsAll(scan.schema().key())
              && scan.schema().uniques().stream().anyMatch(columns::containsAll)) {
            Shards shards = scan.table().shards();
            lookUps.add(
                new LookUp(
                    table.name(),
                    columns.stream()
                        .filter(each -> shards == null || !each.equals(shards.column()))
                        .toList()));
          }
        }
      }
    }
    return lookUps;
  }

  /** Under a looser collation than its own, two values of a unique column can be equal. */
  private static boolean tellsApart(Term term, Node input) {
    return term.collation() == null
        || term.collation().equals(input.schema().column(term.column()).collation())
        || Collation.named(term.collation()).orElseThrow() == Collation.EXACT;
  }

  /** What these columns are in the scan, if a node has a row for each of the scan's at most. */
  private static List<String> traced(Node node, List<String> columns, MySqlScan scan, Plan plan) {
    if (node instanceof Node.Calc calc) {
      List<String> picked =
          columns.stream().map(calc.schema().names()::indexOf).map(calc.picked()::get).toList();
      List<String> own =
          calc.input().schema().names().stream()
              .filter(name -> picked.contains(calc.prefix() + name))
              .toList();
      return traced(calc.input(), own, scan, plan);
    } else if (node instanceof Node.Star star) {
      List<String> own = columns.stream().filter(star.driver().schema().names()::contains).toList();
      return traced(star.driver(), own, scan, plan);
    } else if (node instanceof Node.HudiScan read) {
      return plan.tables().stream()
          .filter(table -> table.name().equals(read.writer()))
          .flatMap(table -> traced(table.input(), columns, scan, plan).stream())
          .toList();
    }
    return node.equals(scan) ? columns : List.of();
  }

  public static Set<String> columns(MySqlScan scan, Plan plan) {
    Set<String> used = new HashSet<>(scan.schema().key());
    if (plan.tables().stream().anyMatch(table -> table.input().equals(scan))) {
      used.addAll(scan.schema().names());
    }
    for (Node node : plan.nodes(Node.class)) {
      if (node instanceof Node.Calc calc && calc.input().equals(scan)) {
        used.addAll(calc.reads());
      } else if (node.inputs().contains(scan)) {
        used.addAll(scan.schema().names());
      }
    }
    return used;
  }
}
