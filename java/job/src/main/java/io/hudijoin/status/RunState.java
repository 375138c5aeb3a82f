package io.hudijoin.status;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Optional;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.jobmaster.JobResult;

/** Where a run is in its life. */
public enum RunState {
  STARTING,
  RUNNING,
  RESTARTING,
  STOPPED,
  FAILED;

  /** Reads it off Flink's graph of the job. */
  public static RunState of(AccessExecutionGraph graph) {
    JobStatus status = graph.getState();
    if (status.isTerminalState() || status == JobStatus.FAILING) {
      return status == JobStatus.FINISHED || status == JobStatus.CANCELED ? STOPPED : FAILED;
    }
    boolean running = status == JobStatus.RUNNING;
    for (AccessExecutionVertex task : graph.getAllExecutionVertices()) {
      // Tasks finish one by one as the job stops.
      running &=
          task.getExecutionState() == ExecutionState.RUNNING
              || task.getExecutionState() == ExecutionState.FINISHED;
    }
    return running ? RUNNING : graph.getFailureInfo() == null ? STARTING : RESTARTING;
  }

  /** Why the job failed or last restarted, or null. */
  public static Throwable failure(AccessExecutionGraph graph) {
    ErrorInfo last = graph.getFailureInfo();
    return last == null
        ? null
        : last.getException().deserializeError(RunState.class.getClassLoader());
  }

  /** Why the job that has ended failed. */
  public static Optional<Throwable> failure(JobResult result) {
    ClassLoader loader = RunState.class.getClassLoader();
    return result.getSerializedThrowable().map(thrown -> thrown.deserializeError(loader));
  }

  public boolean hasEnded() {
    return this == STOPPED || this == FAILED;
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
