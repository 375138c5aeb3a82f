package io.hudijoin.deployment;

import io.hudijoin.deployment.TableAction.Action;
import io.hudijoin.deployment.text.PlanText;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.plan.Plan;
import io.hudijoin.row.Schema;
import io.hudijoin.source.Sources;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** What the verb plan shows. Python's {@code Plan} says what the fields mean. */
public record PlanSummary(
    Map<String, Table> tables,
    List<String> needsRebuild,
    String fix,
    List<String> changes,
    List<String> notices) {
  /** One that is left behind has no key, columns, inputs, joins or steps. */
  public record Table(
      String name,
      String path,
      Action action,
      String reason,
      List<String> key,
      Map<String, String> columns,
      List<String> inputs,
      List<Join> joins,
      List<String> steps) {}

  public record Join(
      String how,
      List<String> left,
      List<String> right,
      Map<String, String> on,
      Map<String, Double> ttlSeconds,
      String onStale) {}

  public static PlanSummary of(JobDescription job, Reload reload) throws IOException {
    JobDiff diff = new JobDiff(job, reload);
    Sources.KINDS.forEach(kind -> kind.requireValid(diff.plan));
    Map<String, Table> tables = new LinkedHashMap<>();
    for (Plan.Table table : diff.plan.tables()) {
      tables.put(table.name(), written(table, diff.verdicts.get(table.name()), job));
    }
    JobDescription deployed = diff.before.description();
    for (String name : diff.before.tables().keySet()) {
      tables.computeIfAbsent(name, left -> leftBehind(Deployment.write(deployed, left)));
    }
    Map<String, TableAction> refused = TableAction.refused(diff.verdicts);
    return new PlanSummary(
        tables,
        List.copyOf(refused.keySet()),
        refused.isEmpty() ? null : TableAction.fix(refused),
        PlanText.changes(tables.values()),
        diff.plan.notices());
  }

  private static Table written(Plan.Table table, TableAction verdict, JobDescription job) {
    Schema schema = table.input().schema();
    Map<String, String> columns = new LinkedHashMap<>();
    schema.columns().forEach(each -> columns.put(each.name(), each.named("").toString().strip()));
    Write write = Deployment.write(job, table.name());
    Input described = write.input();
    Stream<Input> joins = described.walk().filter(JobDescription.Join.class::isInstance);
    return new Table(
        table.name(),
        table.write().path(),
        verdict.action(),
        verdict.reason(),
        schema.key(),
        columns,
        names(described, job),
        joins.map(each -> join((JobDescription.Join) each, job)).toList(),
        PlanText.steps(write, input -> names(input, job)));
  }

  private static Table leftBehind(Write write) {
    return new Table(
        write.name(),
        write.path(),
        Action.LEAVE,
        null,
        List.of(),
        Map.of(),
        List.of(),
        List.of(),
        List.of());
  }

  private static Join join(JobDescription.Join join, JobDescription job) {
    Map<String, Double> ttls = new LinkedHashMap<>();
    ttls.put("left", join.ttlMillis() / 1000.0);
    ttls.put("right", join.rightTtlMillis() / 1000.0);
    ttls.values().removeIf(seconds -> seconds == 0);
    String onStale = ttls.isEmpty() ? null : join.onStale();
    List<String> left = names(join.left(), job);
    return new Join(join.how(), left, names(join.right(), job), join.on(), ttls, onStale);
  }

  private static List<String> names(Input input, JobDescription job) {
    return input.leaves().map(leaf -> name(leaf, job)).filter(Objects::nonNull).distinct().toList();
  }

  /** Null for rejected records. */
  private static String name(Input leaf, JobDescription job) {
    if (leaf instanceof FromMySql table) {
      return table.database() + "." + table.table();
    } else if (leaf instanceof FromKafka topic) {
      return "topic " + topic.topic();
    } else if (leaf instanceof FromHudi table) {
      return job.writes().stream()
          .filter(write -> write.path().equals(table.path()))
          .map(Write::name)
          .findAny()
          .orElse(table.path());
    }
    return null;
  }
}
