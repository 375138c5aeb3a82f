package io.hudijoin.bench;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.flink.Joins;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Planner;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Schema;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;

/** Runs hudijoin's join or Flink SQL's from files of changes into a table of digests. */
public final class JoinAlone {
  /** {@code sql} is null for hudijoin's join. Its last statement is the INSERT. */
  record Request(
      List<String> events,
      String ended,
      int mostOrders,
      List<String> sql,
      Map<String, String> settings) {}

  record Result(long changes, double seconds, long stateBytes, long wrong) {}

  private JoinAlone() {}

  /** The arguments are the job's description and a folder. The request is on standard input. */
  public static void main(String[] arguments) {
    BenchCluster.report(
        () -> measure(Json.parse(arguments[0], JobDescription.class), Path.of(arguments[1])));
  }

  private static Result measure(JobDescription job, Path folder) throws Exception {
    Request request = Json.parse(new String(System.in.readAllBytes()), Request.class);
    Plan plan = Planner.plan(job);
    Map<String, String> more = new HashMap<>(request.settings);
    more.put("state.backend.type", MeasuredState.class.getName());
    if (request.sql != null) {
      more.put("pipeline.auto-generate-uids", "true");
      more.put("pipeline.generic-types", "true");
      more.put("pipeline.max-parallelism", "128");
    }
    Configuration settings = BenchCluster.settings(job, folder, more);
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
    Map<String, Schema> schemas = new HashMap<>();
    plan.nodes(Node.MySqlScan.class).forEach(each -> schemas.put(name(each), each.schema()));
    Map<String, DataStream<RowData>> tables =
        Events.read(env, request.events, schemas, request.sql != null);
    Node wide = plan.tables().get(0).input();
    Digests.open(request.mostOrders, wide.schema());
    if (request.sql == null) {
      Digests.keep(ours(plan, tables, folder).rows(wide));
    } else {
      theirs(env, settings, tables, request.sql);
    }

    BenchCluster cluster = new BenchCluster(env, settings);
    Events.play();
    cluster.await(Events::isExhausted);
    // The end is the last checkpoint that brings rows out.
    long end = 0;
    for (long before = -1; before != Digests.changes(); ) {
      before = Digests.changes();
      cluster.checkpoint();
      end = end == 0 || before != Digests.changes() ? System.nanoTime() : end;
    }
    return new Result(
        Events.changes(),
        (end - Events.startedAt()) / 1e9,
        MeasuredState.bytes(),
        Digests.differences(Path.of(request.ended)));
  }

  private static Joins ours(Plan plan, Map<String, DataStream<RowData>> tables, Path folder)
      throws IOException {
    Map<Node, DataStream<RowData>> scans = new HashMap<>();
    plan.nodes(Node.MySqlScan.class).forEach(each -> scans.put(each, tables.get(name(each))));
    ProgressStore store =
        new ProgressStore(Files.createDirectory(folder.resolve("store")).toString());
    CatchUp loaded = new CatchUp(store, List.of(), Map.of(), Map.of());
    Location stale = new Location(folder.toString());
    return new Joins(
        "wide", scans, store, loaded, stale, null, FanOuts.Pace.of(plan.job().commitEveryMillis()));
  }

  private static void theirs(
      StreamExecutionEnvironment env,
      Configuration settings,
      Map<String, DataStream<RowData>> tables,
      List<String> sql) {
    BenchTables.SOURCES.putAll(tables);
    StreamTableEnvironment session =
        StreamTableEnvironment.create(
            env, EnvironmentSettings.newInstance().withConfiguration(settings).build());
    sql.subList(0, sql.size() - 1).forEach(session::executeSql);
    session.createStatementSet().addInsertSql(sql.get(sql.size() - 1)).attachAsDataStream();
  }

  private static String name(Node.MySqlScan scan) {
    return scan.table().name();
  }
}
