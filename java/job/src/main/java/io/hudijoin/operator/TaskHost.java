package io.hudijoin.operator;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.CodecType;
import io.hudijoin.operator.cache.CachedValues;
import io.hudijoin.operator.cache.HeapShare;
import io.hudijoin.operator.cache.WrittenKeys;
import io.hudijoin.operator.rocksdb.ColumnFamily;
import io.hudijoin.operator.rocksdb.RocksDbMap;
import io.hudijoin.operator.rocksdb.RocksDbValues;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import io.hudijoin.operator.rules.KeyedValues;
import io.hudijoin.operator.rules.Port;
import io.hudijoin.operator.rules.Rules;
import io.hudijoin.progress.CounterUpdate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.functions.AbstractRichFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.TaskStateManager;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.CheckedSupplier;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * A Flink task as the host of some rules. It gives them at any time what Flink gives a function
 * only while it handles a record: the state of any key of the task, and the outputs. The main
 * output carries the updates of its counts, and each {@link Port} is a side output.
 */
public final class TaskHost<R extends Rules> extends AbstractRichFunction
    implements Host, CheckpointListener {
  public static final CodecType<Key> KEY = new CodecType<>(Key.Format.class);

  /** Long work is cut into slices, with a pause between them for input and barriers. */
  private static final long SLICE_NANOS = 20_000_000;

  private static final long PAUSE_MILLIS = 2;

  public final Rules.Factory<R> factory;
  private final Map<Port<?>, OutputTag<?>> tags = new IdentityHashMap<>();
  private final long[] counts = new long[Count.values().length];
  private final List<HeapShare> shares = new ArrayList<>();
  private final List<Runnable> flushes = new ArrayList<>();
  private final List<Runnable> saves = new ArrayList<>();
  private transient AbstractStreamOperator<CounterUpdate> operator;
  private transient Output<StreamRecord<CounterUpdate>> output;
  private transient RuntimeContext context;
  private transient R rules;
  private boolean fresh;
  private long epoch;
  private long pendingSince = Long.MAX_VALUE;
  private long lastTimer;
  private boolean scheduled;

  public TaskHost(Rules.Factory<R> factory) {
    this.factory = factory;
  }

  /** Starts or resumes the rules, once the operator has restored its state. */
  public void start(
      AbstractStreamOperator<CounterUpdate> owner, Output<StreamRecord<CounterUpdate>> to) {
    operator = owner;
    output = to;
    context = owner.getRuntimeContext();
    TaskStateManager states = owner.getContainingTask().getEnvironment().getTaskStateManager();
    epoch = states.getRestoreCheckpointId().orElse(0L);
    fresh = epoch == 0;
    rules = factory.create(this);
  }

  public static <T> OutputTag<T> tag(Port<T> port) {
    return new OutputTag<>(port.name(), new CodecType<>(port.format()));
  }

  public R rules() {
    return rules;
  }

  public void barrier(long checkpoint) {
    rules.barrier(checkpoint);
    saves.forEach(Runnable::run);
    flushes.forEach(Runnable::run);
    Map<String, Long> named = new HashMap<>();
    for (Count what : Count.values()) {
      named.put(what.label(), counts[what.ordinal()]);
    }
    output.collect(new StreamRecord<>(new CounterUpdate(pendingSince, named)));
    Arrays.fill(counts, 0);
    pendingSince = Long.MAX_VALUE;
    epoch = checkpoint;
    schedule(0);
  }

  @Override
  public void close() {
    shares.forEach(HeapShare::close);
    if (rules != null) {
      rules.close();
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    rules.completed(checkpoint);
    schedule(0);
  }

  @Override
  public <V> KeyedValues<V> values(String name, Class<? extends Codec<V>> format) {
    context.getState(new ValueStateDescriptor<>(name, new CodecType<>(format)));
    HeapShare share = share();
    ColumnFamily family = new ColumnFamily(operator.getKeyedStateBackend(), name, share);
    Codec<V> codec = InstantiationUtil.instantiate(format);
    CachedValues<V> values = new CachedValues<>(new RocksDbValues(family), codec, fresh, share);
    flushes.addAll(List.of(values::flush, family::flush));
    return values;
  }

  @Override
  public <V> KeyedMap<V> map(String name, Class<? extends Codec<V>> format) {
    context.getMapState(new MapStateDescriptor<>(name, KEY, new CodecType<>(format)));
    HeapShare share = share();
    ColumnFamily family = new ColumnFamily(operator.getKeyedStateBackend(), name, share);
    flushes.add(family::flush);
    Codec<V> codec = InstantiationUtil.instantiate(format);
    return new RocksDbMap<>(family, codec, new WrittenKeys(fresh, share));
  }

  @Override
  public <V> List<V> carried(String name, Class<? extends Codec<V>> format, Supplier<List<V>> now) {
    ListStateDescriptor<V> descriptor = new ListStateDescriptor<>(name, new CodecType<>(format));
    OperatorStateStore states = operator.getOperatorStateBackend();
    ListState<V> state =
        CheckedSupplier.unchecked(() -> states.getUnionListState(descriptor)).get();
    saves.add(ThrowingRunnable.unchecked(() -> state.update(now.get())));
    return CollectionUtil.iterableToList(CheckedSupplier.unchecked(state::get).get());
  }

  @Override
  public BiConsumer<Key, Long> timers(Consumer<Key> wake) {
    InternalTimerService<VoidNamespace> timers =
        operator.getInternalTimerService(
            "idle",
            VoidNamespaceSerializer.INSTANCE,
            new Triggerable<Key, VoidNamespace>() {
              @Override
              public void onProcessingTime(InternalTimer<Key, VoidNamespace> timer) {
                lastTimer = timer.getTimestamp();
                wake.accept(timer.getKey());
              }

              @Override
              public void onEventTime(InternalTimer<Key, VoidNamespace> timer) {
                throw new IllegalStateException("The join sets no event-time timers");
              }
            });
    return (key, time) -> {
      operator.setCurrentKey(key);
      timers.registerProcessingTimeTimer(VoidNamespace.INSTANCE, time);
    };
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> void emit(Port<T> port, T message) {
    output.collect(
        (OutputTag<T>) tags.computeIfAbsent(port, TaskHost::tag), new StreamRecord<>(message));
  }

  @Override
  public void count(Count what, long delta) {
    counts[what.ordinal()] += delta;
  }

  @Override
  public void pendingSince(long since) {
    pendingSince = Math.min(pendingSince, since);
  }

  @Override
  public long epoch() {
    return epoch;
  }

  /** Flink fires timers up to the time that it asked for, which can be just ahead of the clock. */
  @Override
  public long now() {
    return Math.max(lastTimer, operator.getProcessingTimeService().getCurrentProcessingTime());
  }

  @Override
  public int task() {
    return context.getTaskInfo().getIndexOfThisSubtask();
  }

  @Override
  public boolean owns(Key key) {
    int tasks = context.getTaskInfo().getNumberOfParallelSubtasks();
    return task() == KeyGroupRangeAssignment.assignKeyToParallelOperator(key, keyGroups(), tasks);
  }

  private int keyGroups() {
    return context.getTaskInfo().getMaxNumberOfParallelSubtasks();
  }

  private HeapShare share() {
    shares.add(new HeapShare());
    return shares.get(shares.size() - 1);
  }

  private void schedule(long delay) {
    if (!scheduled && delay != Rules.IDLE) {
      scheduled = true;
      long at = now() + Math.max(delay, PAUSE_MILLIS);
      operator.getProcessingTimeService().registerTimer(at, time -> slice());
    }
  }

  /** Flink reads no input, and so no barrier, while an output is full. A timer must not fill it. */
  private void slice() {
    scheduled = false;
    long start = System.nanoTime();
    long delay = 0;
    while (delay == 0 && hasRoom() && System.nanoTime() - start < SLICE_NANOS) {
      delay = rules.work();
    }
    schedule(delay);
  }

  private boolean hasRoom() {
    return Arrays.stream(operator.getContainingTask().getEnvironment().getAllWriters())
        .allMatch(ResultPartitionWriter::isAvailable);
  }
}
