package io.hudijoin.deployment;

import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.plan.Plan;
import io.hudijoin.row.Schema;
import io.hudijoin.source.Sources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the verb plan shows of a table. One that is left behind has no columns and no key here. */
public record TableOutline(
    String name,
    String path,
    TableAction.Action action,
    String reason,
    List<String> key,
    Map<String, String> columns) {

  public static List<TableOutline> of(JobDiff revision) {
    Sources.kinds().forEach(kind -> kind.requireValid(revision.plan()));
    List<TableOutline> tables = new ArrayList<>();
    Map<String, TableAction> verdicts = new LinkedHashMap<>(revision.verdicts());
    for (Plan.Table table : revision.plan().tables()) {
      tables.add(of(table.write(), verdicts.remove(table.name()), table.input().schema()));
    }
    Schema none = new Schema(List.of(), List.of());
    verdicts.forEach((name, left) -> tables.add(of(revision.before().write(name), left, none)));
    return tables;
  }

  private static TableOutline of(Write write, TableAction verdict, Schema schema) {
    Map<String, String> columns = new LinkedHashMap<>();
    schema.columns().forEach(each -> columns.put(each.name(), each.named("").toString().strip()));
    return new TableOutline(
        write.name(), write.path(), verdict.action(), verdict.reason(), schema.key(), columns);
  }
}
