package io.hudijoin.operator;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.CodecType;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.ThrowingRunnable;

/** An operator with one input, and short forms of what ours ask of Flink. */
public abstract class OneInputOperator<I, O> extends AbstractStreamOperator<O>
    implements OneInputStreamOperator<I, O> {
  private final List<AutoCloseable> owned = new ArrayList<>();

  protected abstract void process(I value) throws Exception;

  @Override
  public final void processElement(StreamRecord<I> element) throws Exception {
    process(element.getValue());
  }

  @Override
  public final void close() throws Exception {
    IOUtils.closeAllQuietly(owned);
    super.close();
  }

  /** It is closed with the operator. */
  protected final <T extends AutoCloseable> T own(T resource) {
    owned.add(resource);
    return resource;
  }

  protected final void emit(O value) {
    output.collect(new StreamRecord<>(value));
  }

  protected final <T> void emit(OutputTag<T> side, T value) {
    output.collect(side, new StreamRecord<>(value));
  }

  /** Runs between two records, unless the job is stopping by then. */
  protected final void later(long millis, ThrowingRunnable<Exception> action) {
    long now = getProcessingTimeService().getCurrentProcessingTime();
    getProcessingTimeService().registerTimer(now + millis, time -> action.run());
  }

  protected final TaskInfo task() {
    return getRuntimeContext().getTaskInfo();
  }

  protected final <T> ValueState<T> keyedState(String name, Class<? extends Codec<T>> format) {
    return getRuntimeContext().getState(new ValueStateDescriptor<>(name, new CodecType<>(format)));
  }
}
