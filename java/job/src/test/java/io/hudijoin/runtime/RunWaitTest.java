package io.hudijoin.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.status.Lag;
import io.hudijoin.status.RunReport;
import io.hudijoin.status.RunState;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The ways in which a wait ends. */
class RunWaitTest {
  private static final double NEVER = Double.POSITIVE_INFINITY;
  private static final long STILL_SINCE_1970 = 0;
  private static final long MOVING = Long.MAX_VALUE / 2;

  /** A run that says the same every time. */
  private record Fixed(RunReport report) implements RunHandle {
    @Override
    public CompletableFuture<?> hurry() {
      throw new AssertionError();
    }

    @Override
    public void stop() {
      throw new AssertionError();
    }
  }

  @Test
  void aFailedJobIsShownAndNeverFoundCaughtUp() {
    Failure gone = new Failure("It is gone.", Cause.TABLE_MISSING, List.of("shop.orders"));
    RunReport failed = report(RunState.RUNNING, MOVING).in(RunState.FAILED, gone);
    RunWait wait = new RunWait("job", new Fixed(failed), () -> true, NEVER, false);

    assertThat(wait.next().orElseThrow().state()).isEqualTo(RunState.FAILED);
    RunError error = end(wait);
    assertThat(error.failure()).isEqualTo(gone.after("Job job has failed. "));
    assertThat(error.isTimeout()).isFalse();
  }

  @Test
  void theGoalCountsOnlyWhileTheJobRuns() {
    assertThat(steps(waitFor(report(RunState.RUNNING, MOVING), true, 0, false))).isEqualTo(1);
    RunError error = end(waitFor(report(RunState.STARTING, MOVING), true, 0.01, false));
    assertThat(error).hasMessageContaining("not there after 0.01 s. It is starting.");
    assertThat(error.isTimeout()).isTrue();
  }

  @Test
  void aStopEndsOnlyTheWaitForItWell() {
    RunReport stopped = report(RunState.STOPPED, MOVING);
    assertThat(steps(new RunWait("job", new Fixed(stopped), null, NEVER, true))).isEqualTo(1);
    assertThatThrownBy(() -> steps(waitFor(stopped, true, NEVER, true)))
        .hasMessageContaining("has been stopped");
  }

  @Test
  void aStallEndsAWaitUnlessItIsPatientOrTheJobIsRestoring() {
    RunReport stalled = report(RunState.RUNNING, STILL_SINCE_1970);
    RunError error = end(waitFor(stalled, false, NEVER, false));
    assertThat(error.failure().cause()).isEqualTo(Cause.STALLED);
    assertThat(error).hasMessageContaining("stalled: the source has not moved");
    assertThat(error.isTimeout()).isTrue();

    assertThat(end(waitFor(stalled, false, 0.2, true))).hasMessageContaining("not there after");
    RunReport restoring = report(RunState.STARTING, STILL_SINCE_1970);
    assertThat(end(waitFor(restoring, false, 0.2, false))).hasMessageContaining("not there after");
  }

  private static RunWait waitFor(RunReport report, boolean there, double timeout, boolean patient) {
    return new RunWait("job", new Fixed(report), () -> there, timeout, patient);
  }

  private static RunError end(RunWait wait) {
    return catchThrowableOfType(RunError.class, () -> steps(wait));
  }

  private static int steps(RunWait wait) {
    int steps = 0;
    while (wait.next().isPresent()) {
      steps++;
    }
    return steps;
  }

  /** It has stalled after 100 ms. */
  private static RunReport report(RunState state, long movedAt) {
    Lag.Reading pace = new Lag.Reading(false, movedAt, "the source", movedAt, Map.of());
    return Json.with(Json.with(RunReport.blank(state), "pace", pace), "stall_millis", 100);
  }
}
