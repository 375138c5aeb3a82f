package io.hudijoin.gateway;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.JobDiff;
import io.hudijoin.deployment.Launch;
import io.hudijoin.deployment.Preflight;
import io.hudijoin.deployment.TableOutline;
import io.hudijoin.deployment.Tables;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Failures;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.read.Export;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.plan.Node;
import io.hudijoin.runtime.cluster.ClusterRun;
import io.hudijoin.runtime.embedded.EmbeddedRun;
import io.hudijoin.source.kafka.TopicClient;
import io.hudijoin.sql.Script;
import io.hudijoin.topology.FlinkSettings;
import io.hudijoin.verify.Verification;
import io.hudijoin.verify.Verifier;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.Writer;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.util.ExceptionUtils;
import py4j.GatewayServer;

/**
 * The JVM that Python starts. It reads a token from standard input, serves Py4J on loopback to
 * whoever knows it, prints its port, and ends when standard input does.
 */
public final class Gateway {
  /** Later ones have not been run, and a cluster's own Hadoop fails on them before 3.4.3. */
  public static final int NEWEST_JAVA = 22;

  private String lastTrace;

  private Gateway() {}

  public static void main(String[] arguments) throws IOException {
    PrintStream parent = System.out;
    if (Runtime.version().feature() > NEWEST_JAVA) {
      parent.println("It is Java " + Runtime.version().feature() + ", which is too new.");
      return;
    }
    System.setOut(System.err);
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    GatewayServer server =
        new GatewayServer.GatewayServerBuilder(new Gateway())
            .javaAddress(InetAddress.getByName("127.0.0.1"))
            .javaPort(0)
            .authToken(Objects.requireNonNull(in.readLine()))
            .build();
    server.start();
    parent.println("hudijoin-port " + server.getListeningPort());
    parent.flush();
    in.transferTo(Writer.nullWriter());
    // Python has stopped its runs, or has been killed. Either way the last checkpoint stands.
    Runtime.getRuntime().halt(0);
  }

  /**
   * Starts a job, as an {@link EmbeddedRun} or a {@link ClusterRun}.
   *
   * @param passwords JSON: the password of each server id
   * @param launch a {@link Launch} as JSON
   */
  @SuppressWarnings("unchecked")
  public Object submit(String description, String passwords, String launch) throws Exception {
    JobDescription job = JobDescription.parse(description);
    Map<String, String> secrets = Json.parse(passwords, Map.class);
    Launch asked = Json.parse(launch, Launch.class);
    return asked.onCluster()
        ? ClusterRun.submit(job, secrets, asked)
        : EmbeddedRun.start(job, secrets, asked);
  }

  /**
   * JSON: for each table an {@link TableOutline} of what {@link #submit} would do. It changes
   * nothing.
   */
  public String plan(String description, String launch) throws IOException {
    JobDescription job = JobDescription.parse(description);
    FlinkSettings.check(job.options());
    JobDiff revision = new JobDiff(job, Json.parse(launch, Launch.class).rebuild());
    revision.plan().nodes(Node.KafkaScan.class).forEach(TopicClient::requireOptions);
    return Json.print(TableOutline.of(revision));
  }

  /** JSON: the statements of a SQL script. */
  public String readScript(String text) {
    return Script.read(text);
  }

  /** Refuses options, given as JSON, as {@link #submit} would. */
  @SuppressWarnings("unchecked")
  public void checkFlinkOptions(String options) {
    FlinkSettings.check(Json.parse(options, Map.class));
  }

  /** Refuses a table's options, given as JSON, as {@link #submit} would. */
  @SuppressWarnings("unchecked")
  public void checkHudiOptions(String table, String options) {
    HudiOptions.check(table, Json.parse(options, Map.class));
  }

  /**
   * Starts to compare a deployed job's tables with what they should hold.
   *
   * @param request a {@link Verifier.Request} as JSON
   */
  @SuppressWarnings("unchecked")
  public Verification verify(String description, String passwords, String request) {
    return new Verification(
        JobDescription.parse(description),
        Json.parse(passwords, Map.class),
        Json.parse(request, Verifier.Request.class));
  }

  /** Reaches HDFS and S3 for Python. */
  public RemoteFiles files() {
    return new RemoteFiles();
  }

  /** JSON: the message of each refusal that {@link #submit} would meet. It changes nothing. */
  @SuppressWarnings("unchecked")
  public String check(String description, String secrets, String launch) {
    return Json.print(
        Preflight.problems(
            JobDescription.parse(description),
            Json.parse(secrets, Map.class),
            Json.parse(launch, Launch.class)));
  }

  /** Writes the rows of any table to a Parquet file. */
  public void export(String path, String file) throws Exception {
    Export.toParquet(Tables.forReading(path), Path.of(file));
  }

  /** JSON: a table's key columns. */
  public String keyOf(String path) {
    return Json.print(Tables.forReading(path).info().schema().key());
  }

  /** A number that changes when a table's rows may have. */
  public long position(String path) {
    return SnapshotReader.position(Tables.forReading(path));
  }

  /** The message of the refusal behind a failure, or null if it was not foreseen. */
  public String refusal(Throwable failure) {
    return Failures.refusal(failure).orElse(null);
  }

  /**
   * Logs a failure's trace, once however often it is asked, and returns its root cause in a line.
   */
  public synchronized String explain(Throwable failure) {
    String trace = ExceptionUtils.stringifyException(failure);
    if (!trace.equals(lastTrace)) {
      System.err.println(Instant.now() + " " + trace);
      lastTrace = trace;
    }
    return Failures.root(failure);
  }
}
