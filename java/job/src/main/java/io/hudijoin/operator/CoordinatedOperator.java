package io.hudijoin.operator;

import java.io.Serializable;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** An operator, together with its coordinator in the job manager. */
public final class CoordinatedOperator<I, O> extends SimpleOperatorFactory<O>
    implements OneInputStreamOperatorFactory<I, O>, CoordinatedOperatorFactory<O> {
  /** Makes the coordinator. */
  public interface Coordinator extends Serializable {
    OperatorCoordinator create(OperatorCoordinator.Context context);
  }

  private final Coordinator coordinator;

  public CoordinatedOperator(OneInputStreamOperator<I, O> operator, Coordinator coordinator) {
    super(operator);
    this.coordinator = coordinator;
  }

  @Override
  public <T extends StreamOperator<O>> T createStreamOperator(StreamOperatorParameters<O> task) {
    // Only for an operator with a handler does Flink tell the coordinator that a checkpoint passed.
    OperatorID id = task.getStreamConfig().getOperatorID();
    task.getOperatorEventDispatcher().registerEventHandler(id, event -> {});
    return super.createStreamOperator(task);
  }

  @Override
  public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
    return new Provider(id, coordinator);
  }

  private record Provider(OperatorID id, Coordinator coordinator)
      implements OperatorCoordinator.Provider {
    @Override
    public OperatorID getOperatorId() {
      return id;
    }

    @Override
    public OperatorCoordinator create(OperatorCoordinator.Context context) {
      return coordinator.create(context);
    }
  }
}
