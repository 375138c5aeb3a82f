package io.hudijoin.verify;

import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.plan.Plan;
import io.hudijoin.source.Sources;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.JobLock;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** One comparison of a deployed job's tables with what they should hold. */
public final class Verification {
  private Verification() {}

  /** The folder of a job's record in which its taps look for a watch. */
  public static Location home(Location state) {
    return state.resolve("verify").resolve("work");
  }

  @SuppressWarnings("try")
  public static Verifier.Result compare(
      JobDescription job,
      Map<String, String> passwords,
      Verifier.Request request,
      VerifyProgress progress)
      throws Exception {
    Location state = new Location(job.state());
    Deployment deployed = Deployment.read(state);
    requireSame(job, deployed.description());
    try (JobLock lock = lock(job, state)) {
      FlinkSql formulas = new FlinkSql();
      Plan plan = deployed.plan(formulas);
      plan.tables().forEach(Verification::requireThere);
      try (Sources sources = new Sources(plan, job, passwords)) {
        JobRecord record = JobRecord.looking(state, deployed, plan, sources);
        return Verifier.run(record, formulas, request, progress);
      }
    }
  }

  private static JobLock lock(JobDescription job, Location state) throws IOException {
    try {
      return JobLock.acquire(home(state).parent(), false, "");
    } catch (Refusal held) {
      throw new Refusal(
          Cause.RUN_STATE,
          "Another verify of job " + job.name() + " is under way.",
          "wait for it to end.");
    }
  }

  /** The columns may differ, since those that the job was deployed with are compared. */
  private static void requireSame(JobDescription job, JobDescription deployed) {
    if (deployed == null || !outline(job).equals(outline(deployed))) {
      throw new Refusal(
          Cause.JOB_CHANGED,
          "Job %s has other tables, joins or servers than when it was last submitted."
              .formatted(job.name()),
          "undo the change, or submit the job first. `hudijoin plan` tells what that would do.");
    }
  }

  private static List<Set<?>> outline(JobDescription job) {
    return List.of(
        job.writes().stream()
            .map(write -> List.of(write.name(), write.path(), write.input()))
            .collect(Collectors.toSet()),
        job.servers().stream().map(Server::uuid).collect(Collectors.toSet()));
  }

  private static void requireThere(Plan.Table table) {
    if (TableInfo.find(table.write().path())
        .filter(info -> info.schema().storesAs(table.input().schema()))
        .isEmpty()) {
      throw new Refusal(
              Cause.STORAGE,
              "The table %s is gone, or is not the one that the job made."
                  .formatted(table.write().path()),
              "load it again with `submit JOB --rebuild " + table.name() + "`.")
          .about(table.name());
    }
  }
}
