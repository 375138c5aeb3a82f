package io.hudijoin.runtime;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.plan.Plan;
import io.hudijoin.source.kafka.Topics;
import io.hudijoin.storage.Location;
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
 * @param webUrl null if it is not known
 */
public record JobControlSpec(
    Location record,
    String run,
    String deployment,
    Map<List<?>, Expression> expressions,
    Map<String, String> secrets,
    String webUrl)
    implements Serializable {

  public static JobControlSpec of(JobRecord record, Map<String, String> secrets, String webUrl) {
    Map<List<?>, Expression> expressions = new HashMap<>();
    Expression.Compiler compiler = new FlinkSql();
    record
        .deployment()
        .plan(
            (text, columns) ->
                expressions.computeIfAbsent(
                    List.of(text, List.copyOf(columns)), any -> compiler.compile(text, columns)));
    return new JobControlSpec(
        record.folder(),
        record.lease().orElseThrow().term().run(),
        Json.print(record.deployment()),
        expressions,
        new HashMap<>(secrets),
        webUrl);
  }

  /** Its topics must be closed. */
  public JobRecord look() {
    Deployment deployed = Json.parse(deployment, Deployment.class);
    Plan plan = deployed.plan((text, columns) -> expressions.get(List.of(text, columns)));
    return JobRecord.looking(record, deployed, plan, new Topics(plan, secrets));
  }

  @Override
  public String toString() {
    return "run " + run + " of " + record;
  }
}
