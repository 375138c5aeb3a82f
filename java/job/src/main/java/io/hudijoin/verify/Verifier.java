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
import io.hudijoin.verify.tap.Watch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Compares every table of a job with what it should hold, and mends it if asked.
 *
 * @param limit the most keys to list of each kind in each table
 */
public record Verifier(JobDescription job, Map<String, String> secrets, boolean repair, int limit) {

  /**
   * What was found, each table after those that it reads.
   *
   * @param afterRepair by a new reading; null if nothing was repaired
   */
  public record Result(List<Finding> tables, List<Finding> afterRepair) {
    private Result without(Set<String> names) {
      UnaryOperator<List<Finding>> rest =
          all ->
              all == null ? null : all.stream().filter(it -> !names.contains(it.name())).toList();
      return new Result(rest.apply(tables), rest.apply(afterRepair));
    }
  }

  /** Only a job that is {@code live} is repaired. */
  @SuppressWarnings("try")
  public Result compare(boolean live, VerifyProgress progress) throws Exception {
    Location state = new Location(job.state());
    Deployment deployed = Deployment.read(state);

    try (JobLock lock = lock(state)) {
      FlinkSql formulas = new FlinkSql();
      Plan plan = deployed.plan(formulas);
      plan.tables().forEach(Verifier::requireThere);
      try (Sources sources = new Sources(plan, job, secrets)) {
        JobRecord record = JobRecord.looking(state, deployed, plan, sources);
        return run(record, formulas, live, progress).without(deployed.dropped());
      }
    }
  }

  private Result run(JobRecord job, FlinkSql compiler, boolean live, VerifyProgress progress)
      throws Exception {
    List<Plan.Table> tables = job.plan().tables();
    List<Finding> found;
    try (Pass pass = new Pass(job, compiler, progress)) {
      pass.read(live);
      found = pass.compare(limit);
      if (!live || !repair || found.stream().allMatch(Finding::agrees)) {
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
      return new Result(found, again.compare(limit));
    }
  }

  public static boolean isUnderWay(Location state) {
    return JobLock.isHeld(Watch.home(state).parent());
  }

  private JobLock lock(Location state) throws IOException {
    try {
      return JobLock.acquire(Watch.home(state).parent(), false, "");
    } catch (Refusal held) {
      String found = "Another verify of job " + job.name() + " is under way.";
      throw Cause.RUN_STATE.refusal(found, "wait for it to end.");
    }
  }

  /**
   * Refuses a job that is not the deployed one. The columns may differ, since those that the job
   * was deployed with are compared.
   */
  public void requireSame(JobDescription deployed) {
    if (deployed == null || !outline(job).equals(outline(deployed))) {
      throw Cause.JOB_CHANGED.refusal(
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
        .filter(any -> TableInfo.planned(path).schema().storesAs(table.input().schema()))
        .isEmpty()) {
      String found = "The table %s is gone, or is not the one that the job made.".formatted(path);
      String fix = "load it again with `submit JOB --rebuild " + table.name() + "`.";
      throw Cause.STORAGE.refusal(found, fix).about(table.name());
    }
  }
}
