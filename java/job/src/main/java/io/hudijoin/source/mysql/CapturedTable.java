package io.hudijoin.source.mysql;

import io.hudijoin.description.JobDescription.Shards;
import io.hudijoin.description.JobDescription.SourceTable;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Reliance;
import io.hudijoin.row.Schema;
import io.hudijoin.source.mysql.table.UsedColumn;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A table that a source reads, or all the shards of one.
 *
 * @param databases a regular expression
 * @param tables a regular expression
 * @param shardColumn the column of the stream that names a row's shard, or null
 * @param used the columns to read. The stream's others are NULL
 * @param key the primary key in MySQL
 * @param readers the Hudi tables that are made from it
 */
public record CapturedTable(
    String name,
    String databases,
    String tables,
    String shardColumn,
    Schema schema,
    List<UsedColumn> used,
    List<String> key,
    List<String> readers,
    Reliance reliance)
    implements Serializable {

  static CapturedTable of(MySqlScan scan, Plan plan) {
    SourceTable read = scan.table().keeping(Usage.columns(scan, plan));
    Shards shards = read.shards();
    String shardColumn = shards == null ? null : shards.column();
    return new CapturedTable(
        scan.name(),
        shards == null ? literal(read.database()) : shards.databases(),
        shards == null ? literal(read.name()) : shards.tables(),
        shardColumn,
        scan.schema(),
        read.columns().stream()
            .filter(column -> !column.name().equals(shardColumn))
            .map(
                each ->
                    new UsedColumn(
                        each.name(), each.dataType(), scan.schema().column(each.name()).kind()))
            .toList(),
        read.key().stream().filter(name -> !name.equals(shardColumn)).toList(),
        Usage.readers(scan, plan),
        Reliance.on(scan, plan));
  }

  private static String literal(String name) {
    return name.codePoints()
        .mapToObj(
            c ->
                Character.isLetterOrDigit(c) || c == '_'
                    ? Character.toString(c)
                    : "\\x{%x}".formatted(c))
        .collect(Collectors.joining());
  }
}
