package io.hudijoin.status;

import java.lang.reflect.Field;
import java.util.List;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.executiongraph.ExecutionGraph;

/** Reads how a run is doing off Flink's graph of it. */
public final class RunState {
  private RunState() {}

  /** As a {@link Report} has it. */
  public static String of(AccessExecutionGraph graph) {
    JobStatus status = graph.getState();
    if (status.isTerminalState() || status == JobStatus.FAILING) {
      return status == JobStatus.FINISHED || status == JobStatus.CANCELED ? "stopped" : "failed";
    }
    boolean running = status == JobStatus.RUNNING;
    for (AccessExecutionVertex task : graph.getAllExecutionVertices()) {
      // Tasks finish one by one as the job stops.
      running &=
          task.getExecutionState() == ExecutionState.RUNNING
              || task.getExecutionState() == ExecutionState.FINISHED;
    }
    return running ? "running" : graph.getFailureInfo() == null ? "starting" : "restarting";
  }

  /** Why it failed or last restarted, or null. */
  public static Throwable failure(AccessExecutionGraph graph) {
    ErrorInfo last = graph.getFailureInfo();
    return last == null
        ? null
        : last.getException().deserializeError(RunState.class.getClassLoader());
  }

  /** Flink tells a coordinator of its own operator's failures alone, and not of the job's end. */
  public static ExecutionGraph graphOf(CheckpointCoordinator checkpoints)
      throws ReflectiveOperationException {
    Object holder = checkpoints;
    for (String name : List.of("checkpointPlanCalculator", "context", "executionGraph")) {
      Field field = holder.getClass().getDeclaredField(name);
      field.setAccessible(true);
      holder = field.get(holder);
    }
    return (ExecutionGraph) holder;
  }
}
