package io.hudijoin.runtime.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.topology.FlinkSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;

/**
 * A running Flink cluster, by the address of its REST endpoint.
 *
 * @param url has a port, and no path
 */
public record SessionCluster(String url) {
  /** Later ones have not been run, and a cluster's own Hadoop fails on them before 3.4.3. */
  public static final int NEWEST_JAVA = 22;

  private static final int LEAST_JAVA = 17;
  private static final int ANSWER_MILLIS = 30_000;

  /** Refuses a cluster that cannot run the job. It uploads and changes nothing. */
  public void requireFit(JobDescription job) {
    requireVersion(get("/overview").path("flink-version").asText("of no known version"));
    JsonNode jvm = get("/jobmanager/environment");
    // As in "OpenJDK 64-Bit Server VM - Debian - 17/17.0.15+6".
    Matcher java = Pattern.compile(" - (?:1\\.)?(\\d+)/").matcher(jvm.at("/jvm/version").asText());
    if (java.find()) {
      requireJava(Integer.parseInt(java.group(1)));
    }
    Map<String, String> settings = new HashMap<>();
    get("/jobmanager/config")
        .forEach(each -> settings.put(each.path("key").asText(), each.path("value").asText()));
    requireScheduler(settings);
    if (job.state().startsWith("hdfs:") && !jvm.path("classpath").toString().contains("hadoop-")) {
      throw lacksFileSystem(job);
    }
  }

  /** What the job's author should know, although the job can be submitted. */
  List<String> notices(JobDescription job) {
    List<String> notices = new ArrayList<>();
    int free = get("/overview").path("slots-available").asInt();
    if (free < job.parallelism()) {
      notices.add(
          "The job needs %d slots, and the cluster has %d free. It waits for more."
              .formatted(job.parallelism(), free));
    }
    List<String> ignored = FlinkSettings.ofTheCluster(job.options());
    if (!ignored.isEmpty()) {
      notices.add(
          "The cluster's own settings hold in place of these options: "
              + String.join(", ", ignored));
    }
    return notices;
  }

  RestClusterClient<StandaloneClusterId> client() throws Exception {
    URI address = URI.create(url);
    Map<String, String> settings =
        Map.of(
            "rest.address", address.getHost(),
            "rest.port", Integer.toString(address.getPort()),
            "security.ssl.rest.enabled", Boolean.toString(address.getScheme().equals("https")));
    return new RestClusterClient<>(
        Configuration.fromMap(settings), StandaloneClusterId.getInstance());
  }

  /** Our operators use Flink's internal classes, which change between its minor versions. */
  static void requireVersion(String found) {
    String needed = FlinkSettings.VERSION;
    if (!found.startsWith(needed + ".")) {
      throw Cause.ENVIRONMENT.refusal(
          "The cluster runs Flink %s, and this hudijoin needs Flink %s.".formatted(found, needed),
          "give a cluster of Flink %s, or run the job embedded.".formatted(needed));
    }
  }

  static void requireJava(int found) {
    if (found < LEAST_JAVA || found > NEWEST_JAVA) {
      throw Cause.ENVIRONMENT.refusal(
          "The cluster runs on Java %d, and the job needs Java 17 or 21.".formatted(found),
          "start the cluster with one of those, as in the image flink:2.2-java17.");
    }
  }

  static void requireScheduler(Map<String, String> settings) {
    if (!settings.getOrDefault("jobmanager.scheduler", "default").equalsIgnoreCase("default")
        || settings.containsKey("scheduler-mode")) {
      throw Cause.ENVIRONMENT.refusal(
          "The cluster's scheduler changes a job's parallelism, and this job's is fixed for a run.",
          "remove jobmanager.scheduler and scheduler-mode from its config.yaml.");
    }
  }

  /** The job brings its own clients for its tables, but Flink writes the checkpoints. */
  static Refusal lacksFileSystem(JobDescription job) {
    return Cause.ENVIRONMENT.refusal(
        "The cluster cannot write checkpoints to %s, since it has no client for that."
            .formatted(job.state()),
        job.state().startsWith("hdfs:")
            ? "on each of its machines, either export HADOOP_CLASSPATH=$(hadoop classpath), or copy"
                + " hadoop-client-api, hadoop-client-runtime and commons-logging from the jars of"
                + " `hudijoin bundle` into Flink's lib/. Then restart it."
            : "on each of its machines, copy opt/flink-s3-fs-hadoop-*.jar into a folder of Flink's"
                + " plugins/. Then restart it.");
  }

  private JsonNode get(String page) {
    try {
      URLConnection connection = URI.create(url + page).toURL().openConnection(Proxy.NO_PROXY);
      connection.setConnectTimeout(ANSWER_MILLIS);
      connection.setReadTimeout(ANSWER_MILLIS);
      try (InputStream in = connection.getInputStream()) {
        return Json.parse(new String(in.readAllBytes(), StandardCharsets.UTF_8), JsonNode.class);
      }
    } catch (IOException | UncheckedIOException e) {
      throw Cause.UNREACHABLE.refusal(
          "No Flink cluster answers at %s%s: %s".formatted(url, page, Failures.root(e)),
          "give the address of the job manager's web UI, as in http://flink:8081.");
    }
  }
}
