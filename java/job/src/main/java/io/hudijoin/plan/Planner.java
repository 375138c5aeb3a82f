package io.hudijoin.plan;

import io.hudijoin.Refusal;
import io.hudijoin.calc.Expression;
import io.hudijoin.calc.FlinkSql;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.JobDescription.SourceTable;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.row.Schema;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Resolves a description into a plan. It reads the tables of other jobs, and writes nothing. */
public final class Planner {
  private static final Pattern STORABLE_NAME =
      Pattern.compile("(?!_hoodie_)[A-Za-z_][A-Za-z0-9_]*");

  private final JobDescription job;
  private final Expression.Compiler compiler;
  private final Map<String, Plan.Table> planned = new LinkedHashMap<>();
  private final Set<String> underWay = new LinkedHashSet<>();

  private Planner(JobDescription job, Expression.Compiler compiler) {
    this.job = job;
    this.compiler = compiler;
  }

  public static Plan plan(JobDescription job) {
    return plan(job, new FlinkSql());
  }

  public static Plan plan(JobDescription job, Expression.Compiler compiler) {
    Planner planner = new Planner(job, compiler);
    job.writes().forEach(planner::table);
    Plan plan = new Plan(job, List.copyOf(planner.planned.values()), List.of());
    plan.tables().forEach(table -> requireMirrors(plan, table));
    return plan;
  }

  private Plan.Table table(Write write) {
    if (!planned.containsKey(write.name())) {
      if (!underWay.add(write.name())) {
        throw new Refusal(
            "Table " + write.name() + " is made from itself, through " + underWay + ".",
            "write the result under another name.");
      }
      Node input = new StreamPlanner(write.name(), this::scan, compiler).plan(write.input());
      requireStorable(write, input.schema());
      underWay.remove(write.name());
      planned.put(write.name(), new Plan.Table(write, input));
    }
    return planned.get(write.name());
  }

  private Node.Scan scan(Input input) {
    return input instanceof FromMySql from ? scan(from) : scan((FromHudi) input);
  }

  private MySqlScan scan(FromMySql from) {
    Server server =
        job.servers().stream()
            .filter(each -> each.id().equals(from.server()))
            .findAny()
            .orElseThrow();
    SourceTable table =
        server.tables().stream()
            .filter(
                each -> each.database().equals(from.database()) && each.name().equals(from.table()))
            .findAny()
            .orElseThrow();
    return new MySqlScan(server.id(), server.uuid(), table, MySqlTypes.schema(table));
  }

  private HudiScan scan(FromHudi from) {
    for (Write write : job.writes()) {
      if (write.path().equals(from.path())) {
        return new HudiScan(
            "read:" + write.name(), from.path(), write.name(), table(write).input().schema());
      }
    }
    TableInfo info =
        TableInfo.find(from.path())
            .orElseThrow(
                () ->
                    new Refusal(
                        "The job reads "
                            + from.path()
                            + ", but does not write it, and no other hudijoin job has.",
                        "check the name, add a job.write() for it, or start the job that writes it"
                            + " first. Tables that other tools wrote cannot be read."));
    return new HudiScan("read:" + info.name() + ":" + info.id(), from.path(), null, info.schema());
  }

  private static void requireMirrors(Plan plan, Plan.Table table) {
    for (Star star : table.nodes(Star.class)) {
      if (star.repairs() && star.ttlMillis() > 0) {
        requireMirror(plan, table, star.driver());
      }
      for (Node.Arm arm : star.arms()) {
        if (star.repairs() && arm.ttlMillis() > 0) {
          requireMirror(plan, table, arm.input());
        }
      }
    }
  }

  private static void requireMirror(Plan plan, Plan.Table table, Node retiring) {
    Node rows = retiring instanceof Node.Calc calc ? calc.input() : retiring;
    String accept = ", or accept stale rows with on_stale=\"report\".";
    if (rows instanceof MySqlScan scan && plan.mirror(scan).isEmpty()) {
      throw new Refusal(
          "Table %s has a TTL, but %s has no mirror to repair stale rows from."
              .formatted(table.name(), scan.name()),
          "mirror it whole with job.write()" + accept);
    } else if (rows instanceof Node.Joined) {
      throw new Refusal(
          "Table %s has a TTL on the result of a join, which has no mirror to repair stale rows from."
              .formatted(table.name()),
          "write that result to a table and join job.read() of it" + accept);
    }
  }

  private static void requireStorable(Write write, Schema schema) {
    for (String name : schema.names()) {
      if (!STORABLE_NAME.matcher(name).matches()) {
        throw new Refusal(
            "Table %s would have a column named '%s'. Hudi's readers need ASCII letters, digits and underscores, not starting with a digit or _hoodie_."
                .formatted(write.name(), name),
            "rename it, as in select(\"id\", new_name=\"%s\").".formatted(name));
      }
    }
    if (write.key() != null && !Set.copyOf(write.key()).equals(Set.copyOf(schema.key()))) {
      throw new Refusal(
          "Table %s asks for the key %s, but its rows are identified by %s."
              .formatted(write.name(), write.key(), schema.key()),
          "leave key= out. The key is derived from the inputs.");
    }
  }
}
