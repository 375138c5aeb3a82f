package io.hudijoin.verify;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.error.Cause;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.status.Goals;
import io.hudijoin.verify.tap.Line;
import io.hudijoin.verify.tap.Watch;
import java.util.List;
import java.util.stream.LongStream;

/** Waits for a running job, and finds checkpoints at which it can be compared. */
final class JobFollower {
  /** How many checkpoints to wait for one at which a table's joins have no work left. */
  private static final int TRIES = 5;

  /** A tap that has not begun after this many checkpoints never will. */
  private static final int PATIENCE = 10;

  /**
   * A completed checkpoint.
   *
   * @param exact whether the table then had to be the join of all that its sources had put out
   */
  record Cut(long checkpoint, boolean exact) {}

  private final JobRecord job;
  private final VerifyProgress progress;
  private List<Line> lines = List.of();
  private long floor;
  private Cut found;

  JobFollower(JobRecord job, VerifyProgress progress) {
    this.job = job;
    this.progress = progress;
  }

  /** Returns when each change that the tables do not hold yet is in a log or still to come. */
  void follow(List<Line> taps) {
    long start = committed().max().orElseThrow();
    progress.await(
        () ->
            committed().min().orElseThrow() > start + PATIENCE
                || taps.stream().allMatch(line -> line.logged() > 0));
    lines = taps;
    awaitCommit(lines.stream().mapToLong(Line::logged).max().orElseThrow());
  }

  /** Returns when the job has passed all that was read before, and has taken every patch. */
  void catchUp() {
    progress.begin("Waiting for the job to catch up");
    progress.await(() -> isLogging() && lines.stream().allMatch(Line::patched));
    // A commit that was read may be ahead of its table's note, and a patch is ahead of both.
    long logged = lines.stream().mapToLong(Line::logged).max().orElse(0);
    awaitCommit(Math.max(logged, committed().max().orElseThrow() + 1));
    progress.await(Goals.now(job, job.sources().ends())::poll);
    floor = committed().max().orElseThrow();
  }

  /** No earlier than the last catching up, or than any cut before. */
  Cut cut(Plan.Table table) {
    long last = Math.max(floor, committed().max().orElseThrow()) + TRIES;
    progress.await(() -> isLogging() && (found = cutNow(table, last)) != null);
    floor = found.checkpoint;
    requireLogged(floor);
    return found;
  }

  private Cut cutNow(Plan.Table table, long last) {
    long checkpoint = job.store().read(ProgressStore.table(table.name())).checkpoint();
    boolean exact = true;
    for (Node.Joined join : table.nodes(Node.Joined.class)) {
      ProgressEntry note = job.store().read(join.id());
      boolean repairs = join instanceof Node.Star star && star.repairs();
      exact &=
          note.checkpoint() == checkpoint
              && note.ofIdleJoin()
              && note.count("contested") == 0
              && !(repairs && note.count("stale") > 0);
    }
    return checkpoint >= (exact ? floor : last) ? new Cut(checkpoint, exact) : null;
  }

  private void awaitCommit(long checkpoint) {
    progress.await(() -> isLogging() && committed().min().orElseThrow() >= checkpoint);
  }

  /** True, or refuses. */
  private boolean isLogging() {
    requireLogged(committed().max().orElseThrow());
    return true;
  }

  private void requireLogged(long checkpoint) {
    if (lines.stream().anyMatch(line -> line.logged() < Math.max(1, checkpoint))) {
      throw Cause.RUN_STATE.refusal(
          "Job %s has restarted during the comparison, or could not log its changes in %s."
              .formatted(job.plan().job().name(), Watch.home(job.folder())),
          "look at `hudijoin status` and the free space, and run verify again.");
    }
  }

  private LongStream committed() {
    return job.plan().tables().stream()
        .mapToLong(table -> job.store().read(ProgressStore.table(table.name())).checkpoint());
  }
}
