package io.hudijoin.runtime.cluster;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.plan.Plan;
import io.hudijoin.runtime.JobControl;
import io.hudijoin.source.Sources;
import io.hudijoin.topology.Composer;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * What a {@link JobControlCoordinator} is told of its run.
 *
 * @param run the name under which it holds the lease
 * @param definition as JSON, like the deployment
 * @param expressions compiled, so that the job manager loads Flink SQL only to plan again
 */
record JobControlSpec(
    JobControl.Settings settings,
    String run,
    String definition,
    String deployment,
    Map<List<?>, Expression> expressions,
    Map<String, String> secrets)
    implements Serializable {
  /** The address of the web UI is null if it is not known, and the limit if it is the default. */
  static JobControlSpec of(
      JobRecord record,
      JobDefinition definition,
      Map<String, String> secrets,
      String webUrl,
      Long stallMillis) {
    Map<List<?>, Expression> expressions = new HashMap<>();
    Expression.Compiler compiler = new FlinkSql();
    Expression.Compiler noting =
        (text, columns) ->
            expressions.computeIfAbsent(
                List.of(text, List.copyOf(columns)), any -> compiler.compile(text, columns));
    record.deployment().plan(noting);
    JobDescription job = record.plan().job();
    String log = webUrl == null ? "that of the job manager" : webUrl + "/#/job-manager/logs";
    return new JobControlSpec(
        new JobControl.Settings(
            job.name(),
            record.folder(),
            job.commitEveryMillis(),
            stallMillis,
            webUrl,
            null,
            log,
            "the job manager's log"),
        record.lease().orElseThrow().term().run(),
        Json.print(definition),
        Json.print(record.deployment()),
        expressions,
        new HashMap<>(secrets));
  }

  /** For the same run, once its record has another plan. */
  JobControlSpec next(JobRecord record) {
    return of(
        record,
        JobDefinition.parse(definition),
        secrets,
        settings.webUrl(),
        settings.stallMillis());
  }

  /** Adds the whole job to an environment. */
  void compose(StreamExecutionEnvironment env, JobRecord record) {
    JobControlOperator.attach(Composer.compose(env, record, true), this);
  }

  /** It lacks the jars. */
  JobGraph graph(JobRecord record, Configuration flink) {
    var env = new StreamExecutionEnvironment(flink, JobControlSpec.class.getClassLoader());
    compose(env, record);
    return env.getStreamGraph().getJobGraph(JobControlSpec.class.getClassLoader(), null);
  }

  /** Its sources must be closed. */
  JobRecord look() {
    Deployment deployed = Json.parse(deployment, Deployment.class);
    Plan plan = deployed.plan((text, columns) -> expressions.get(List.of(text, columns)));
    return JobRecord.looking(settings.record(), deployed, plan, new Sources(plan, secrets));
  }

  @Override
  public String toString() {
    return "run " + run + " of " + settings.record();
  }
}
