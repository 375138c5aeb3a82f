package io.hudijoin.join.flink;

import io.hudijoin.join.Claim;
import io.hudijoin.join.Key;
import io.hudijoin.join.Link;
import io.hudijoin.join.Reply;
import io.hudijoin.join.Subscription;
import io.hudijoin.join.Target;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.util.Collector;

/** Adapts a {@link Link} to Flink's state. */
final class LinkFunction extends FoldingFunction<Subscription, Claim, Reply>
    implements Link.Subscribers {
  private static final long serialVersionUID = 1L;

  private final int slot;
  private transient MapState<Key, Long> subscribers;
  private transient Link link;

  LinkFunction(int slot) {
    this.slot = slot;
  }

  @Override
  public void open(OpenContext context) {
    subscribers =
        getRuntimeContext()
            .getMapState(new MapStateDescriptor<>("subscribers", JoinTypes.KEY, Types.LONG));
    ValueState<Target> targets =
        getRuntimeContext().getState(new ValueStateDescriptor<>("targets", JoinTypes.TARGET));
    link = new Link(slot, task().store(targets), this, task()::emit, task());
  }

  @Override
  public void processElement1(Subscription change, Context context, Collector<Reply> out) {
    link.accept(change);
  }

  @Override
  public void processElement2(Claim claim, Context context, Collector<Reply> out) {
    link.accept(claim);
  }

  @Override
  void beforeBarrier() {
    link.flush();
  }

  @Override
  public void add(Key target, Key subscriber, long ticket) {
    task().run(target, () -> subscribers.put(subscriber, ticket));
  }

  @Override
  public void remove(Key target, Key subscriber) {
    task().run(target, () -> subscribers.remove(subscriber));
  }

  @Override
  public Iterable<Map.Entry<Key, Long>> of(Key target) {
    return task().get(target, subscribers::entries);
  }
}
