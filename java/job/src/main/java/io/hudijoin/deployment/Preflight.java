package io.hudijoin.deployment;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.types.TopicColumns;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.runtime.cluster.SessionCluster;
import io.hudijoin.source.kafka.TopicClient;
import io.hudijoin.source.kafka.Topics;
import io.hudijoin.source.mysql.MySqlCapture;
import io.hudijoin.source.mysql.server.MySqlReader;
import io.hudijoin.storage.Location;
import io.hudijoin.topology.FlinkSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Collects the refusals that a run would meet one at a time. It changes nothing. The description
 * may lack MySQL tables, and the secrets those of topics, if Python has met a problem with them.
 */
public final class Preflight {
  private final JobDescription job;
  private final Map<String, String> secrets;
  private final List<String> rebuild;
  private final Set<String> problems = new LinkedHashSet<>();
  private final Map<String, String> needingRebuild = new LinkedHashMap<>();
  private final Set<FromKafka> askedTopics = new HashSet<>();

  private Preflight(JobDescription job, Map<String, String> secrets, List<String> rebuild) {
    this.job = job;
    this.secrets = secrets;
    this.rebuild = rebuild;
  }

  /** The message of each refusal. */
  public static Set<String> problems(
      JobDescription job, Map<String, String> secrets, Launch launch) {
    Preflight checkup = new Preflight(job, secrets, launch.rebuild());
    checkup.run();
    if (launch.onCluster()) {
      checkup.passes(() -> new SessionCluster(launch.cluster().url()).requireFit(job));
    }
    return checkup.problems;
  }

  private void run() {
    passes(() -> FlinkSettings.check(job.options()));
    // The planner stops at its first refusal, so after one each table is planned by itself.
    if (!examine(job.writes())) {
      job.writes().forEach(write -> examine(withInputs(write)));
    }
    passes(() -> JobDiff.requireNone(needingRebuild));
    for (Input input : leaves(job.writes())) {
      if (input instanceof FromKafka topic && isToAsk(topic)) {
        passes(() -> requireTopic(topic));
      }
    }
  }

  /** Whether the tables could be planned. */
  private boolean examine(List<Write> writes) {
    return leaves(writes).stream().allMatch(this::isDescribed)
        && passes(() -> examine(new JobDiff(Json.with(job, "writes", writes), rebuild)));
  }

  private void examine(JobDiff revision) {
    needingRebuild.putAll(revision.needingRebuild());
    Plan plan = revision.plan();
    ProgressStore board = JobRecord.board(new Location(job.state()));
    passes(() -> new UnmarkedZeroDates(revision, board, secrets));
    plan.servers()
        .forEach(
            (source, server) -> {
              String password = secrets.get(server.id());
              passes(() -> MySqlCapture.requireCascades(plan, source, password));
              boolean resumes = revision.keepsSource(source);
              passes(() -> MySqlReader.requireDistinctKeys(server, password, resumes));
              if (resumes) {
                passes(() -> MySqlCapture.requireResumable(source, server, password, board));
              }
            });
    for (Node.KafkaScan scan : plan.nodes(Node.KafkaScan.class)) {
      if (isToAsk(scan.topic())) {
        passes(
            () -> {
              try (Topics topics = new Topics(plan, List.of(scan), secrets)) {
                topics.settle(revision, !rebuild.isEmpty());
              }
            });
      }
    }
  }

  private void requireTopic(FromKafka topic) {
    try (TopicClient client =
        new TopicClient(
            TopicColumns.scan(topic.topic(), topic, new FlinkSql()), secrets.get(topic.login()))) {
      client.start();
    }
  }

  /** Each topic is asked once, since a broker that does not answer is waited for. */
  private boolean isToAsk(FromKafka topic) {
    return secrets.containsKey(topic.login()) && askedTopics.add(topic);
  }

  private boolean isDescribed(Input input) {
    return !(input instanceof FromMySql from)
        || job.servers().stream()
            .filter(server -> server.id().equals(from.server()))
            .flatMap(server -> server.tables().stream())
            .anyMatch(
                each ->
                    each.database().equals(from.database()) && each.name().equals(from.table()));
  }

  /** A table, and those of the job that it is made from. */
  private List<Write> withInputs(Write write) {
    List<Write> part = new ArrayList<>(List.of(write));
    for (int i = 0; i < part.size(); i++) {
      List<Input> inputs = part.get(i).input().leaves().toList();
      job.writes().stream()
          .filter(other -> inputs.contains(new FromHudi(other.path())) && !part.contains(other))
          .forEachOrdered(part::add);
    }
    return job.writes().stream().filter(part::contains).toList();
  }

  private static List<Input> leaves(List<Write> writes) {
    return writes.stream().flatMap(write -> write.input().leaves()).toList();
  }

  private boolean passes(ThrowingRunnable<IOException> step) {
    try {
      step.run();
      return true;
    } catch (Refusal refusal) {
      problems.add(refusal.getMessage());
    } catch (IOException | UncheckedIOException e) {
      problems.add(JobRecord.unusable(e).getMessage());
    }
    return false;
  }
}
