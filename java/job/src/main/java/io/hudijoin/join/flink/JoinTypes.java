package io.hudijoin.join.flink;

import io.hudijoin.codec.CodecType;
import io.hudijoin.join.Assembly;
import io.hudijoin.join.Claim;
import io.hudijoin.join.Driving;
import io.hudijoin.join.Key;
import io.hudijoin.join.Reply;
import io.hudijoin.join.Route;
import io.hudijoin.join.Subscription;
import io.hudijoin.join.Target;
import org.apache.flink.util.OutputTag;

/** Flink's types for the join's keys, messages and state. */
final class JoinTypes {
  static final CodecType<Key> KEY = new CodecType<>(Key.Format.class);
  static final CodecType<Driving> DRIVING = new CodecType<>(Driving.Format.class);
  static final CodecType<Subscription> SUBSCRIPTION = new CodecType<>(Subscription.Format.class);
  static final CodecType<Claim> CLAIM = new CodecType<>(Claim.Format.class);
  static final CodecType<Reply> REPLY = new CodecType<>(Reply.Format.class);
  static final CodecType<Route> ROUTE = new CodecType<>(Route.Format.class);
  static final CodecType<Target> TARGET = new CodecType<>(Target.Format.class);
  static final CodecType<Assembly> ASSEMBLY = new CodecType<>(Assembly.Format.class);

  private JoinTypes() {}

  /** The router's side output for the link of a slot. */
  static OutputTag<Subscription> toLink(int slot) {
    return new OutputTag<>("link-" + slot, SUBSCRIPTION);
  }
}
