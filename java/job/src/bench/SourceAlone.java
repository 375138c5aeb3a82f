package io.hudijoin.bench;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Planner;
import io.hudijoin.source.SourceKind;
import io.hudijoin.source.mysql.MySqlSourceHandle;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Counts the rows of a job's MySQL source, and drops them. */
public final class SourceAlone {
  private static final LongAdder ROWS = new LongAdder();

  record Request(String password, long rows) {}

  private SourceAlone() {}

  /** The arguments are the job's description and a folder. The request is on standard input. */
  public static void main(String[] arguments) {
    BenchCluster.report(
        () -> measure(Json.parse(arguments[0], JobDescription.class), Path.of(arguments[1])));
  }

  private static Object measure(JobDescription job, Path folder) throws Exception {
    Request request = Json.parse(new String(System.in.readAllBytes()), Request.class);
    Plan plan = Planner.plan(job);
    Configuration settings = BenchCluster.settings(job, folder, Map.of());
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
    String source = plan.servers().keySet().iterator().next();
    Map<String, String> secrets = Map.of(plan.servers().get(source).id(), request.password);
    // No table is written, and without foreign keys none is read back.
    new MySqlSourceHandle(new SourceKind.Context(plan, job, secrets), source)
        .stream(env, "bench", false)
            .forEach((scan, rows) -> rows.filter(row -> count()).uid(scan.name()));
    new BenchCluster(env, settings).await(() -> ROWS.sum() >= request.rows);
    return Map.of("seconds", ManagementFactory.getRuntimeMXBean().getUptime() / 1e3);
  }

  private static boolean count() {
    ROWS.increment();
    return false;
  }
}
