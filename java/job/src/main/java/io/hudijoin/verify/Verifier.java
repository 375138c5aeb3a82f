package io.hudijoin.verify;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.expression.Expression;
import io.hudijoin.plan.Plan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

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

  static Result run(
      JobRecord job, Expression.Compiler compiler, Request request, VerifyProgress progress)
      throws Exception {
    List<Plan.Table> tables = job.plan().tables();
    List<Finding> found;
    try (Pass pass = new Pass(job, compiler, progress)) {
      pass.read(request.live);
      found = compare(pass, tables, request.limit);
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
      return new Result(found, compare(again, tables, request.limit));
    }
  }

  private static List<Finding> compare(Pass pass, List<Plan.Table> tables, int limit)
      throws IOException {
    List<Finding> found = new ArrayList<>();
    for (Plan.Table table : tables) {
      if (!pass.limit(table).compares()) {
        found.add(Finding.notCompared(table.name(), pass.limit(table).remark()));
        continue;
      }
      try (TableComparison comparison = new TableComparison(pass, table)) {
        found.add(comparison.finding(limit));
      }
    }
    return found;
  }
}
