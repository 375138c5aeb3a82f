package io.hudijoin.plan;

import io.hudijoin.Refusal;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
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
  private final Map<String, Plan.Table> planned = new LinkedHashMap<>();
  private final Set<String> underWay = new LinkedHashSet<>();
  private final Set<String> notices = new LinkedHashSet<>();

  private Planner(JobDescription job) {
    this.job = job;
  }

  public static Plan plan(JobDescription job) {
    Planner planner = new Planner(job);
    job.writes().forEach(planner::table);
    return new Plan(job, List.copyOf(planner.planned.values()), List.copyOf(planner.notices));
  }

  private Plan.Table table(Write write) {
    if (!planned.containsKey(write.name())) {
      if (!underWay.add(write.name())) {
        throw new Refusal(
            "Table " + write.name() + " is made from itself, through " + underWay + ".",
            "write the result under another name.");
      }
      Node input = node(write.input(), write.name(), "join:" + write.name());
      requireStorable(write, input.schema());
      underWay.remove(write.name());
      planned.put(write.name(), new Plan.Table(write, input));
    }
    return planned.get(write.name());
  }

  private Node node(Input input, String table, String id) {
    if (input instanceof FromMySql from) {
      return scan(from);
    }
    if (input instanceof FromHudi from) {
      return scan(from);
    }
    Join join = (Join) input;
    Node left = node(join.left(), table, id + ".left");
    Node right = node(join.right(), table, id + ".right");
    Star star = new JoinPlanner(table, join, left, right).plan(id);
    if (join.ttlMillis() > 0 && join.onStale().equals("repair")) {
      requireMirror(table, star.driver());
      notices.add(
          "Table "
              + table
              + " has a TTL. Rows that go stale are counted, but this version does not repair"
              + " them.");
    }
    return star;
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

  private void requireMirror(String table, Node driver) {
    Node rows = driver;
    while (rows instanceof Star star) {
      rows = star.driver();
    }
    if (rows instanceof MySqlScan scan) {
      Input source = new FromMySql(scan.source(), scan.table().database(), scan.table().name());
      if (job.writes().stream().noneMatch(write -> write.input().equals(source))) {
        throw new Refusal(
            "Table %s has a TTL, but %s has no mirror to repair stale rows from."
                .formatted(table, scan.name()),
            "mirror it with job.write(), or accept stale rows with on_stale=\"report\".");
      }
    }
  }

  private static void requireStorable(Write write, Schema schema) {
    for (String name : schema.names()) {
      if (!STORABLE_NAME.matcher(name).matches()) {
        throw new Refusal(
            "Table %s would have a column named '%s'. Hudi's readers need ASCII letters, digits and underscores, not starting with a digit or _hoodie_."
                .formatted(write.name(), name),
            "rename the column in MySQL, or with take= if it comes from a join's right side.");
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
