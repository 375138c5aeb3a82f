package io.hudijoin.mysql;

import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import java.util.HashSet;
import java.util.Set;

/** Finds the columns that a job uses. The others are not read, so they may change or go. */
public final class Usage {
  private Usage() {}

  /** The server, with the tables and columns that the plan takes from the source of its id. */
  public static Server narrow(Server server, Plan plan) {
    return server.with(
        plan.nodes(MySqlScan.class).stream()
            .filter(scan -> scan.source().equals(server.id()))
            .map(scan -> scan.table().keeping(used(scan, plan)))
            .toList());
  }

  private static Set<String> used(MySqlScan scan, Plan plan) {
    Set<String> used = new HashSet<>(scan.schema().key());
    if (plan.tables().stream().anyMatch(table -> table.input().equals(scan))) {
      used.addAll(scan.schema().names());
    }
    for (Node node : plan.nodes(Node.class)) {
      if (node instanceof Node.Calc calc && calc.input().equals(scan)) {
        Set<String> read = new HashSet<>(calc.picked());
        calc.steps().forEach(step -> read.addAll(step.reads()));
        scan.schema().names().stream()
            .filter(name -> read.contains(calc.prefix() + name))
            .forEach(used::add);
      } else if (node.inputs().contains(scan)) {
        used.addAll(scan.schema().names());
      }
    }
    return used;
  }
}
