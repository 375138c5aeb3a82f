package io.hudijoin.runtime;

import io.hudijoin.runtime.cluster.ClassLoaderCleanup;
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
public final class JobControlOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Void, Void> {
  /** An embedded run has no such operator, so each run starts by dropping its empty state. */
  public static final String UID = "keeper";

  private static final long serialVersionUID = 1L;

  private JobControlOperator(StreamOperatorParameters<Void> parameters) {
    super(parameters);
  }

  public static void attach(List<SingleOutputStreamOperator<?>> tables, JobControlSpec charge) {
    OutputTag<Void> nothing = new OutputTag<>(UID, Types.VOID);
    tables.stream()
        .<DataStream<Void>>map(table -> table.getSideOutput(nothing))
        .reduce(DataStream::union)
        .orElseThrow()
        .transform(UID, Types.VOID, new Factory(charge))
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

    private final JobControlSpec charge;

    Factory(JobControlSpec charge) {
      this.charge = charge;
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
      return new Provider(id, charge);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
      return JobControlOperator.class;
    }
  }

  private record Provider(OperatorID id, JobControlSpec charge)
      implements OperatorCoordinator.Provider {
    @Override
    public OperatorID getOperatorId() {
      return id;
    }

    @Override
    public OperatorCoordinator create(OperatorCoordinator.Context context) {
      return new JobControlCoordinator(charge, context);
    }
  }
}
