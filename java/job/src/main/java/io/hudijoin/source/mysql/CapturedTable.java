package io.hudijoin.source.mysql;

import io.hudijoin.description.JobDescription.Shards;
import io.hudijoin.description.SourceTable;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Reliance;
import io.hudijoin.row.Schema;
import io.hudijoin.source.mysql.table.UsedColumn;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A table that a source reads, or all the shards of one.
 *
 * @param scan the id of the stream. A table that is read with other metadata has several
 * @param databases a regular expression
 * @param tables a regular expression
 * @param shardColumn the column of the stream that names a row's shard, or null
 * @param used the columns to read. The stream's others are NULL
 * @param key the primary key in MySQL, or what stands in for it
 * @param declaredKey whether no index need ensure that key
 * @param metadata as in {@link io.hudijoin.description.JobDescription.FromMySql}
 * @param readers the Hudi tables that are made from it
 */
public record CapturedTable(
    String name,
    String scan,
    String databases,
    String tables,
    String shardColumn,
    Schema schema,
    List<UsedColumn> used,
    List<String> key,
    boolean declaredKey,
    Map<String, String> metadata,
    List<String> readers,
    Reliance reliance)
    implements Serializable {

  static CapturedTable of(MySqlScan scan, Plan plan) {
    SourceTable read = scan.table().keeping(usedColumns(scan, plan));
    Shards shards = read.shards();
    String shardColumn = shards == null ? null : shards.column();
    Schema schema = scan.schema();
    return new CapturedTable(
        scan.name(),
        scan.id(),
        shards == null ? literal(read.database()) : shards.databases(),
        shards == null ? literal(read.name()) : shards.tables(),
        shardColumn,
        schema,
        read.columns().stream()
            .filter(column -> !column.name().equals(shardColumn))
            .map(
                each ->
                    new UsedColumn(each.name(), each.dataType(), schema.column(each.name()).kind()))
            .toList(),
        read.key().stream().filter(name -> !name.equals(shardColumn)).toList(),
        read.hasDeclaredKey(),
        new HashMap<>(scan.origin().metadata()),
        readers(scan, plan),
        Reliance.on(scan, plan));
  }

  /** The columns that a job uses. The others are not read, so they may change or go. */
  static Set<String> usedColumns(MySqlScan scan, Plan plan) {
    Set<String> used = new HashSet<>(scan.schema().key());
    if (plan.tables().stream().anyMatch(table -> table.input().equals(scan))) {
      used.addAll(scan.schema().names());
    }
    for (Node node : plan.tables().stream().flatMap(table -> table.input().walk()).toList()) {
      if (node instanceof Node.Calc calc && calc.input().equals(scan)) {
        used.addAll(calc.reads());
      } else if (node.inputs().contains(scan)) {
        used.addAll(scan.schema().names());
      }
    }
    return used;
  }

  /** The job's tables that are made from a MySQL table, without a Hudi table in between. */
  private static List<String> readers(MySqlScan scan, Plan plan) {
    Predicate<MySqlScan> same =
        other -> other.name().equals(scan.name()) && other.serverUuid().equals(scan.serverUuid());
    return plan.tables().stream()
        .filter(table -> table.nodes(MySqlScan.class).stream().anyMatch(same))
        .map(Plan.Table::name)
        .toList();
  }

  private static String literal(String name) {
    StringBuilder pattern = new StringBuilder();
    for (int c : name.codePoints().toArray()) {
      boolean plain = Character.isLetterOrDigit(c) || c == '_';
      pattern.append(plain ? Character.toString(c) : "\\x{%x}".formatted(c));
    }
    return pattern.toString();
  }
}
