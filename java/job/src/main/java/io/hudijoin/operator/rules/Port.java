package io.hudijoin.operator.rules;

import io.hudijoin.codec.Codec;
import io.hudijoin.join.Claim;
import io.hudijoin.join.JoinedChange;
import io.hudijoin.join.foreignkey.Arrival;
import io.hudijoin.join.foreignkey.DrivingChange;
import io.hudijoin.join.foreignkey.Reply;
import io.hudijoin.join.foreignkey.Subscription;

/** An output of an operator. */
public record Port<T>(String name, Class<? extends Codec<T>> format) {
  public static final Port<Arrival> ARRIVALS = new Port<>("arrivals", Arrival.Format.class);
  public static final Port<DrivingChange> DRIVING =
      new Port<>("driving", DrivingChange.Format.class);
  public static final Port<Claim> CLAIMS = new Port<>("claims", Claim.Format.class);
  public static final Port<Reply> REPLIES = new Port<>("replies", Reply.Format.class);
  public static final Port<JoinedChange> WIDE = new Port<>("wide", JoinedChange.Format.class);

  public static Port<Subscription> subscriptions(int slot) {
    return new Port<>("subscriptions-" + slot, Subscription.Format.class);
  }

  public static Port<Claim> refills(int slot) {
    return new Port<>("refills-" + slot, Claim.Format.class);
  }
}
