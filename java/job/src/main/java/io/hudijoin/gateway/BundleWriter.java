package io.hudijoin.gateway;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.util.FileUtils;

/**
 * Writes the folder that a cluster needs to run a job without Python, with the files that start it
 * on Kubernetes and on YARN.
 *
 * @param job the text of job.json, which is a {@link JobDefinition}
 * @param secrets the text of secrets.json
 * @param variables the environment variables that it refers to
 */
record BundleWriter(
    String folder, String job, String secrets, List<String> variables, List<String> jars) {
  private static final String MAIN = "io.hudijoin.run.Application";
  private static final String JVM = "-Duser.timezone=UTC -Dfile.encoding=UTF-8";

  /** Flink's Kubernetes operator allows no longer. */
  private static final int LONGEST_NAME = 45;

  private static final String DOCKERFILE =
      """
      FROM flink:2.2-java17
      COPY jars /opt/flink/usrlib
      COPY job.json secrets.json /opt/flink/hudijoin/
      """;

  /** Flink writes the checkpoints, and cannot use the job's own clients for that. */
  private static final Map<String, String> FOR_CHECKPOINTS =
      Map.of(
          "hdfs", "COPY jars/hadoop-client-* jars/commons-logging-* /opt/flink/lib/\n",
          "s3a", "RUN mkdir plugins/s3 && cp opt/flink-s3-fs-hadoop-*.jar plugins/s3/\n");

  private static final String DEPLOYMENT =
      """
      # Build the Dockerfile beside this file, push the image, and put its name below.
      # The Secret %1$s must hold each variable under `env`.
      apiVersion: flink.apache.org/v1beta1
      kind: FlinkDeployment
      metadata:
        name: %1$s
      spec:
        image: %1$s:latest
        flinkVersion: v2_2
        serviceAccount: flink
        flinkConfiguration:
      %2$s
        jobManager:
          resource: {memory: 2048m, cpu: 1}
          podTemplate:
            spec:
              containers:
                - name: flink-main-container
                  env:%3$s
        taskManager:
          resource: {memory: 4096m, cpu: 1}
        job:
          jarURI: local:///opt/flink/usrlib/hudijoin.jar
          entryClass: %4$s
          args: [/opt/flink/hudijoin/job.json]
          parallelism: %5$s
          # The job finds its own newest checkpoint, so the operator must hand it none.
          upgradeMode: stateless
      """;

  private static final String VARIABLE =
      "\n              - name: \"%2$s\""
          + "\n                valueFrom: {secretKeyRef: {name: %1$s, key: \"%2$s\"}}";

  private static final String YARN =
      """
      #!/usr/bin/env bash
      # Starts the job on YARN. Flink ships $FLINK_HOME/usrlib, so copy jars/ there first.
      set -euo pipefail
      cd "$(dirname "$0")"

      HADOOP_CLASSPATH=$(hadoop classpath)
      export HADOOP_CLASSPATH

      # The secrets go by a file that only this user can read, here and in YARN's staging folder.
      # Flink's options would show in its web UI, its logs and `ps`.
      hudijoin_private=$(mktemp -d)
      trap 'rm -r "$hudijoin_private"' EXIT
      (
        umask 077
        for hudijoin_name in %1$s; do
          printf '%%s=%%s\\0' "$hudijoin_name" "${!hudijoin_name?export it first}"
        done >"$hudijoin_private/hudijoin-variables"
      )

      "$FLINK_HOME/bin/flink" run --target yarn-application \\
        -Dyarn.classpath.include-user-jar=DISABLED \\
        -Dyarn.ship-files="$PWD/job.json;$PWD/secrets.json;$hudijoin_private/hudijoin-variables" \\
      %2$s
        --class %3$s "$FLINK_HOME/usrlib/hudijoin.jar" job.json
      """;

  void write() {
    Path to = Path.of(folder);
    JobDescription described = JobDefinition.parse(job).job();
    String scheme = StringUtils.substringBefore(described.state(), ":");
    try {
      requireFree(to);
      FileUtils.deleteDirectory(to.resolve("jars").toFile());
      Files.createDirectories(to.resolve("jars"));
      Files.writeString(to.resolve("job.json"), job);
      Files.writeString(to.resolve("secrets.json"), secrets);
      Files.writeString(
          to.resolve("Dockerfile"), DOCKERFILE + FOR_CHECKPOINTS.getOrDefault(scheme, ""));
      Files.writeString(to.resolve("flinkdeployment.yaml"), deployment(described));
      Files.writeString(to.resolve("yarn.sh"), yarnScript(described));
      Files.setPosixFilePermissions(
          to.resolve("yarn.sh"), PosixFilePermissions.fromString("rwxr-xr-x"));
      for (String jar : jars) {
        Files.copy(Path.of(jar), to.resolve("jars").resolve(Path.of(jar).getFileName()));
      }
    } catch (IOException e) {
      throw Cause.STORAGE.refusal(
          "The bundle cannot be written: " + e, "check the permissions and the free space.");
    }
  }

  /** It may be missing, empty or an earlier bundle. */
  private static void requireFree(Path to) {
    String[] inside = to.toFile().list();
    boolean earlier =
        Stream.of("job.json", "secrets.json").map(to::resolve).allMatch(Files::isRegularFile);
    if (Files.exists(to) && !earlier && (inside == null || inside.length > 0)) {
      throw Cause.STORAGE.refusal(
          to + " is there, and is not a bundle.", "give a new or an empty folder.");
    }
  }

  private String deployment(JobDescription job) {
    String name = name(job);
    String settings =
        lines(settings(job, Map.of()), (key, text) -> "    " + key + ": " + Json.print(text));
    String env =
        variables.stream().map(it -> VARIABLE.formatted(name, it)).collect(Collectors.joining());
    return DEPLOYMENT.formatted(
        name, settings, env.isEmpty() ? " []" : env, MAIN, job.parallelism());
  }

  private String yarnScript(JobDescription job) {
    Map<String, String> onYarn = new LinkedHashMap<>();
    onYarn.put("yarn.application.name", name(job));
    onYarn.put("jobmanager.memory.process.size", "2048m");
    onYarn.put("taskmanager.memory.process.size", "4096m");
    String settings =
        lines(settings(job, onYarn), (key, text) -> "  " + quote("-D" + key + "=" + text) + " \\");
    return YARN.formatted(String.join(" ", variables), settings, MAIN);
  }

  /** With the job's options, since those that are for a cluster count only at its start. */
  private static Map<String, String> settings(JobDescription job, Map<String, String> defaults) {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("env.java.opts.jobmanager", JVM);
    settings.put("env.java.opts.taskmanager", JVM);
    settings.put("taskmanager.numberOfTaskSlots", "1");
    settings.putAll(defaults);
    settings.putAll(job.options());
    return settings;
  }

  private static String name(JobDescription job) {
    String plain =
        ("hudijoin-" + job.name()).toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    return StringUtils.strip(StringUtils.left(plain, LONGEST_NAME), "-");
  }

  private static String lines(
      Map<String, String> settings, BiFunction<String, String, String> line) {
    return settings.entrySet().stream()
        .map(each -> line.apply(each.getKey(), each.getValue()))
        .collect(Collectors.joining("\n"));
  }

  /** As one word of a shell. */
  private static String quote(String text) {
    return text.matches("[\\w@%+=:,./-]+") ? text : "'" + text.replace("'", "'\"'\"'") + "'";
  }
}
