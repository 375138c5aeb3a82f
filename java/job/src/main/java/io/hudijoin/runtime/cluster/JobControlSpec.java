package io.hudijoin.runtime.cluster;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.description.JobDescription;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.plan.Plan;
import io.hudijoin.runtime.JobControl;
import io.hudijoin.source.Sources;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a {@link JobControlCoordinator} is told of its run.
 *
 * @param run the name under which it holds the lease
 * @param deployment as JSON
 * @param expressions compiled, so that the job manager can plan without loading Flink SQL
 */
record JobControlSpec(
    JobControl.Settings settings,
    String run,
    String deployment,
    Map<List<?>, Expression> expressions,
    Map<String, String> secrets)
    implements Serializable {

  /** The address of the web UI is null if it is not known, and the limit if it is the default. */
  static JobControlSpec of(
      JobRecord record, Map<String, String> secrets, String webUrl, Long stallMillis) {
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
        Json.print(record.deployment()),
        expressions,
        new HashMap<>(secrets));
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
