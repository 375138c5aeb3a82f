package io.hudijoin.verify;

import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.plan.Plan;
import io.hudijoin.source.Sources;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.JobLock;
import io.hudijoin.verify.tap.Watch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Compares every table of a job with what it should hold, and mends it if asked. */
public final class Verifier {
  /**
   * What is asked.
   *
   * @param live whether the job is running, as it must be for a repair
   * @param limit the most keys to list of each kind in each table
   */
  public record Request(boolean live, boolean repair, int limit) {}

  /**
   * What was found, each table after those that it reads.
   *
   * @param afterRepair by a new reading; null if nothing was repaired
   */
  public record Result(List<Finding> tables, List<Finding> afterRepair) {}

  private Verifier() {}

  @SuppressWarnings("try")
  public static Result compare(
      JobDescription job, Map<String, String> passwords, Request request, VerifyProgress progress)
      throws Exception {
    Location state = new Location(job.state());
    Deployment deployed = Deployment.read(state);
    requireSame(job, deployed.description());
    try (JobLock lock = lock(job, state)) {
      FlinkSql formulas = new FlinkSql();
      Plan plan = deployed.plan(formulas);
      plan.tables().forEach(Verifier::requireThere);
      try (Sources sources = new Sources(plan, job, passwords)) {
        JobRecord record = JobRecord.looking(state, deployed, plan, sources);
        return run(record, formulas, request, progress);
      }
    }
  }

  private static Result run(
      JobRecord job, Expression.Compiler compiler, Request request, VerifyProgress progress)
      throws Exception {
    List<Plan.Table> tables = job.plan().tables();
    List<Finding> found;
    try (Pass pass = new Pass(job, compiler, progress)) {
      pass.read(request.live);
      found = pass.compare(request.limit);
      if (!request.repair || found.stream().allMatch(Finding::agrees)) {
        return new Result(found, null);
      }
      // In this order, so that no table is mended from one that is still wrong.
      for (int i = 0; i < tables.size(); i++) {
        if (!found.get(i).agrees()) {
          Plan.Table table = tables.get(i);
          job.sources().all().forEach(source -> source.repairing(table));
          Repair.mend(pass, table);
        }
      }
    }
    try (Pass again = new Pass(job, compiler, progress)) {
      again.read(true);
      return new Result(found, again.compare(request.limit));
    }
  }

  private static JobLock lock(JobDescription job, Location state) throws IOException {
    try {
      return JobLock.acquire(Watch.home(state).parent(), false, "");
    } catch (Refusal held) {
      String found = "Another verify of job " + job.name() + " is under way.";
      throw new Refusal(Cause.RUN_STATE, found, "wait for it to end.");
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
    String path = table.write().path();
    if (TableInfo.find(path)
        .filter(info -> info.schema().storesAs(table.input().schema()))
        .isEmpty()) {
      String found = "The table %s is gone, or is not the one that the job made.".formatted(path);
      String fix = "load it again with `submit JOB --rebuild " + table.name() + "`.";
      throw new Refusal(Cause.STORAGE, found, fix).about(table.name());
    }
  }
}
