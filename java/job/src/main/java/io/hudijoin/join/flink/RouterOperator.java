package io.hudijoin.join.flink;

import io.hudijoin.join.Driving;
import io.hudijoin.join.Key;
import io.hudijoin.join.Route;
import io.hudijoin.join.Router;
import io.hudijoin.join.Shape;
import io.hudijoin.join.Subscription;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/** Adapts the {@link Router} to Flink's state, timers and side outputs. */
final class RouterOperator extends AbstractStreamOperator<Driving>
    implements OneInputStreamOperator<RowData, Driving>,
        Triggerable<Key, VoidNamespace>,
        Router.Output {
  private static final long serialVersionUID = 1L;

  private final Shape shape;
  private final Schema schema;
  private final List<List<String>> foreignKeys;
  private final CatchUp firstLoad;

  // Union state, so that after rescaling every task knows the values of all.
  private transient ListState<Long> savedTickets;
  private transient ListState<Long> savedLoadedAt;
  private transient long loadedAt;
  private transient TaskAccess<Driving> task;
  private transient InternalTimerService<VoidNamespace> timers;
  private transient List<OutputTag<Subscription>> links;
  private transient List<JoinKeys> encoders;
  private transient Router router;

  RouterOperator(Shape shape, Schema schema, List<List<String>> foreignKeys, CatchUp firstLoad) {
    this.shape = shape;
    this.schema = schema;
    this.foreignKeys = foreignKeys;
    this.firstLoad = firstLoad;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    OperatorStateStore store = context.getOperatorStateStore();
    savedTickets = store.getUnionListState(new ListStateDescriptor<>("tickets", Types.LONG));
    savedLoadedAt = store.getUnionListState(new ListStateDescriptor<>("loaded-at", Types.LONG));
  }

  @Override
  public void open() throws Exception {
    long lastTicket = 0;
    for (long ticket : savedTickets.get()) {
      lastTicket = Math.max(lastTicket, ticket);
    }
    loadedAt = Router.LOADING;
    savedLoadedAt.get().forEach(time -> loadedAt = Math.min(loadedAt, time));
    task = new TaskAccess<>(this, output);
    timers = getInternalTimerService("idle", VoidNamespaceSerializer.INSTANCE, this);
    links = IntStream.range(0, foreignKeys.size()).mapToObj(JoinTypes::toLink).toList();
    encoders = foreignKeys.stream().map(columns -> JoinKeys.equality(schema, columns)).toList();
    ValueState<Route> routes =
        getRuntimeContext().getState(new ValueStateDescriptor<>("routes", JoinTypes.ROUTE));
    router = new Router(shape, task.store(routes), this, task, lastTicket);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    RowData row = element.getValue();
    Key key = (Key) getCurrentKey();
    if (Rows.isDelete(row)) {
      router.delete(key, Rows.bytes(row));
      return;
    }
    Key[] targets = new Key[encoders.size()];
    for (int slot = 0; slot < targets.length; slot++) {
      targets[slot] = shape.slots().get(slot).shared() ? null : encoders.get(slot).of(row);
    }
    router.upsert(key, Rows.bytes(row), targets, timers.currentProcessingTime());
  }

  @Override
  public void onProcessingTime(InternalTimer<Key, VoidNamespace> timer) {
    // Flink fires timers up to the time that it asked for, which can be just ahead of the clock.
    router.wake(
        timer.getKey(), Math.max(timer.getTimestamp(), timers.currentProcessingTime()), loadedAt);
  }

  @Override
  public void onEventTime(InternalTimer<Key, VoidNamespace> timer) {
    throw new IllegalStateException("The router sets no event-time timers");
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    savedTickets.update(List.of(router.barrier()));
    savedLoadedAt.update(List.of(loadedAt));
    task.sendCounts();
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    if (shape.retires() && loadedAt == Router.LOADING && firstLoad.poll()) {
      loadedAt = timers.currentProcessingTime();
    }
  }

  @Override
  public void toLink(int slot, Subscription subscription) {
    task.emit(links.get(slot), subscription);
  }

  @Override
  public void toAssembler(Driving change) {
    task.emit(change);
  }

  @Override
  public void wakeAt(Key key, long time) {
    task.run(key, () -> timers.registerProcessingTimeTimer(VoidNamespace.INSTANCE, time));
  }
}
