package io.hudijoin.verify;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.LocalScratch;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.expression.StandaloneCompiler;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.plan.Plan;
import io.hudijoin.source.kafka.Topics;
import io.hudijoin.status.Goals;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.JobLock;
import io.hudijoin.verify.tap.Watch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;

/** One verify of a deployed job, on a thread of its own. Python calls the public methods. */
public final class Verification {
  private static final long RENEWAL_NANOS = 10_000_000_000L;

  private final Location state;
  private final VerifyProgress progress = new VerifyProgress();
  private final FutureTask<Verifier.Result> task;
  private long renewAt = System.nanoTime();

  public Verification(JobDescription job, Map<String, String> passwords, Verifier.Request request) {
    state = new Location(job.state());
    task = new FutureTask<>(() -> run(job, passwords, request));
    new Thread(task, "verify " + job.name()).start();
  }

  public static Location home(Location state) {
    return state.resolve("verify").resolve("work");
  }

  /**
   * A {@link VerifyProgress.Reading} as JSON, or null at the end. The job's taps stop without it.
   */
  public String poll() {
    if (System.nanoTime() - renewAt >= 0) {
      renewAt = System.nanoTime() + RENEWAL_NANOS;
      Watch.renew(home(state));
    }
    return task.isDone() ? null : Json.print(progress.read());
  }

  /** A {@link Verifier.Result} as JSON. */
  public String result() throws InterruptedException, ExecutionException {
    return Json.print(task.get());
  }

  /** It ends soon after. */
  public void cancel() {
    progress.cancel();
  }

  @SuppressWarnings("try")
  private Verifier.Result run(
      JobDescription job, Map<String, String> passwords, Verifier.Request request)
      throws Exception {
    Deployment deployed = Deployment.read(state);
    requireSame(job, deployed.description());
    try (JobLock lock = lock(job);
        StandaloneCompiler formulas = new StandaloneCompiler(new FlinkSql())) {
      Plan plan = deployed.plan(formulas);
      plan.tables().forEach(Verification::requireThere);
      return compare(job, deployed, plan, passwords, formulas, request);
    }
  }

  private Verifier.Result compare(
      JobDescription job,
      Deployment deployed,
      Plan plan,
      Map<String, String> passwords,
      Expression.Compiler formulas,
      Verifier.Request request)
      throws Exception {
    try (Topics topics = new Topics(plan, passwords)) {
      JobRecord record = JobRecord.looking(state, deployed, plan, topics);
      Subject subject =
          new Subject(
              plan,
              record.board(),
              home(state),
              LocalScratch.clear(home(state)),
              job.servers(),
              passwords,
              topics.replays(),
              formulas,
              ends -> Goals.now(record, ends));
      return Verifier.run(subject, request, progress);
    }
  }

  private JobLock lock(JobDescription job) throws IOException {
    try {
      return JobLock.acquire(home(state).parent(), false, "");
    } catch (Refusal held) {
      throw new Refusal(
          "Another verify of job " + job.name() + " is under way.", "wait for it to end.");
    }
  }

  /** The columns may differ, since those that the job was deployed with are compared. */
  private static void requireSame(JobDescription job, JobDescription deployed) {
    if (deployed == null || !outline(job).equals(outline(deployed))) {
      throw new Refusal(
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
          "The table %s is gone, or is not the one that the job made."
              .formatted(table.write().path()),
          "load it again with `submit JOB --rebuild " + table.name() + "`.");
    }
  }
}
