package io.hudijoin.sink;

import io.hudijoin.hudi.LogWriter;
import io.hudijoin.hudi.TableSpec;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.SerializedValue;

/**
 * Writes the changes of its buckets as log files, ahead of each barrier or when its buffer is full.
 */
final class WriterOperator extends AbstractStreamOperator<Written>
    implements OneInputStreamOperator<Placed, Written> {
  private static final long serialVersionUID = 1L;

  private final transient LogWriter writer;
  private long lastCheckpoint;

  private WriterOperator(StreamOperatorParameters<Written> parameters, TableSpec table) {
    super(parameters);
    writer = new LogWriter(table);
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    lastCheckpoint = context.getRestoredCheckpointId().orElse(0);
  }

  @Override
  public void processElement(StreamRecord<Placed> element) throws Exception {
    writer.add(element.getValue().place(), element.getValue().row());
    if (writer.isFull()) {
      flush();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    if (!writer.isEmpty()) {
      flush();
    }
    lastCheckpoint = checkpoint;
  }

  private void flush() throws Exception {
    CoordinationResponse answer =
        getContainingTask()
            .getEnvironment()
            .getOperatorCoordinatorEventGateway()
            .sendRequestToCoordinator(
                getOperatorID(), new SerializedValue<>(new InstantCoordinator.Ask(lastCheckpoint)))
            .get();
    String instant = ((InstantCoordinator.Answer) answer).instant();
    output.collect(new StreamRecord<>(new Written(lastCheckpoint, instant, writer.flush(instant))));
  }

  /** Makes the writers of a table and their coordinator. */
  static final class Factory extends AbstractStreamOperatorFactory<Written>
      implements OneInputStreamOperatorFactory<Placed, Written>,
          CoordinatedOperatorFactory<Written> {
    private static final long serialVersionUID = 1L;

    private final TableSpec table;

    Factory(TableSpec table) {
      this.table = table;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T extends StreamOperator<Written>> T createStreamOperator(
        StreamOperatorParameters<Written> parameters) {
      // Only for an operator with a handler does Flink tell the coordinator that a checkpoint
      // passed.
      parameters
          .getOperatorEventDispatcher()
          .registerEventHandler(parameters.getStreamConfig().getOperatorID(), event -> {});
      return (T) new WriterOperator(parameters, table);
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
      return new InstantCoordinator.Factory(id, table);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
      return WriterOperator.class;
    }
  }
}
