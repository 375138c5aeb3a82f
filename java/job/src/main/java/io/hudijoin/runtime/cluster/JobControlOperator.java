package io.hudijoin.runtime.cluster;

import io.hudijoin.deployment.SavedStates;
import io.hudijoin.operator.CoordinatedOperator;
import io.hudijoin.operator.OneInputOperator;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.OutputTag;

/**
 * Brings the {@link JobControlCoordinator} into a job. It has an edge from each table, over which
 * no row comes. Those make the job one region, so that any failure restarts all of it, whichever
 * failover strategy the cluster has.
 */
final class JobControlOperator extends OneInputOperator<Void, Void> {
  private static final String UID = SavedStates.CONTROL_UID;

  static void attach(List<SingleOutputStreamOperator<?>> tables, JobControlSpec spec) {
    OutputTag<Void> nothing = new OutputTag<>(UID, Types.VOID);
    CoordinatedOperator<Void, Void> control =
        new CoordinatedOperator<>(
            new JobControlOperator(), context -> new JobControlCoordinator(spec, context));
    tables.stream()
        .<DataStream<Void>>map(table -> table.getSideOutput(nothing))
        .reduce(DataStream::union)
        .orElseThrow()
        .transform(UID, Types.VOID, control)
        .uid(UID);
  }

  /** Every slot of the job has a task of this operator. */
  @Override
  public void open() {
    getRuntimeContext()
        .registerUserCodeClassLoaderReleaseHookIfAbsent(UID, ClassLoaderCleanup::tidy);
  }

  @Override
  protected void process(Void none) {}
}
