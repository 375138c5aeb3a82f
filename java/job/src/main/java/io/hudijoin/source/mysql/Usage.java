package io.hudijoin.source.mysql;

import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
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
