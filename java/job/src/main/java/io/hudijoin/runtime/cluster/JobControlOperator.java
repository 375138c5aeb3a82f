package io.hudijoin.runtime.cluster;

import io.hudijoin.deployment.SavedStates;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/**
 * Brings the {@link JobControlCoordinator} into a job. It has an edge from each table, over which
 * no row comes. Those make the job one region, so that any failure restarts all of it, whichever
 * failover strategy the cluster has.
 */
final class JobControlOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Void, Void> {
  private static final String UID = SavedStates.CONTROL_UID;
  private static final long serialVersionUID = 1L;

  private JobControlOperator(StreamOperatorParameters<Void> parameters) {
    super(parameters);
  }

  static void attach(List<SingleOutputStreamOperator<?>> tables, JobControlSpec spec) {
    OutputTag<Void> nothing = new OutputTag<>(UID, Types.VOID);
    tables.stream()
        .<DataStream<Void>>map(table -> table.getSideOutput(nothing))
        .reduce(DataStream::union)
        .orElseThrow()
        .transform(UID, Types.VOID, new Factory(spec))
        .uid(UID);
  }

  /** Every slot of the job has a task of this operator. */
  @Override
  public void open() {
    getRuntimeContext()
        .registerUserCodeClassLoaderReleaseHookIfAbsent(UID, ClassLoaderCleanup::tidy);
  }

  @Override
  public void processElement(StreamRecord<Void> none) {}

  private static final class Factory extends AbstractStreamOperatorFactory<Void>
      implements OneInputStreamOperatorFactory<Void, Void>, CoordinatedOperatorFactory<Void> {
    private static final long serialVersionUID = 1L;

    private final JobControlSpec spec;

    Factory(JobControlSpec spec) {
      this.spec = spec;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T extends StreamOperator<Void>> T createStreamOperator(
        StreamOperatorParameters<Void> parameters) {
      // Only for an operator with a handler does Flink tell the coordinator that a checkpoint
      // passed.
      parameters
          .getOperatorEventDispatcher()
          .registerEventHandler(parameters.getStreamConfig().getOperatorID(), event -> {});
      return (T) new JobControlOperator(parameters);
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
      return new Provider(id, spec);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
      return JobControlOperator.class;
    }
  }

  private record Provider(OperatorID id, JobControlSpec spec)
      implements OperatorCoordinator.Provider {
    @Override
    public OperatorID getOperatorId() {
      return id;
    }

    @Override
    public OperatorCoordinator create(OperatorCoordinator.Context context) {
      return new JobControlCoordinator(spec, context);
    }
  }
}
