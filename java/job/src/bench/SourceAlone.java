package io.hudijoin.bench;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.Secret;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Planner;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.mysql.MySqlCapture;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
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
    BenchCluster.report(() -> measure(JobDescription.parse(arguments[0]), Path.of(arguments[1])));
  }

  private static Object measure(JobDescription job, Path folder) throws Exception {
    Request request = Json.parse(new String(System.in.readAllBytes()), Request.class);
    Plan plan = Planner.plan(job);
    Configuration settings = BenchCluster.settings(job, folder, Map.of());
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
    ProgressStore board =
        new ProgressStore(Files.createDirectory(folder.resolve("board")).toString());
    String source = plan.servers().keySet().iterator().next();
    MySqlCapture.read(
            env,
            plan,
            source,
            new Secret(source, request.password, false),
            "bench",
            true,
            // No table is written, and without foreign keys none is read back.
            table -> TableSpec.forReading(table.write().path(), null),
            board)
        .forEach((scan, rows) -> rows.filter(row -> count()).uid(scan.name()));
    new BenchCluster(env, settings).await(() -> ROWS.sum() >= request.rows);
    return Map.of("seconds", ManagementFactory.getRuntimeMXBean().getUptime() / 1e3);
  }

  private static boolean count() {
    ROWS.increment();
    return false;
  }
}
